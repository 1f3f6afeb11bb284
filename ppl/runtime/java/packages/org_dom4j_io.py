"""org.dom4j.io."""

from ppl.runtime.java.dom4j import DocumentException, SAXReader
from ppl.runtime.java.table import define

define(
    "org.dom4j.io.SAXReader",
    SAXReader,
    rewords=(DocumentException,),
    members={
        "new()": SAXReader,
        "new(boolean)": SAXReader,
        "void setIncludeInternalDTDDeclarations(boolean)": SAXReader.include_declarations,
        "void setIncludeExternalDTDDeclarations(boolean)": SAXReader.include_declarations,
        "org.dom4j.Document read(Reader)": SAXReader.read,
    },
)
