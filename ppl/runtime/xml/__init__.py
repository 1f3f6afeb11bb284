"""XML as Taverna's libraries, dom4j, Jaxen and JDOM, read, query and write it. Built on lxml."""
