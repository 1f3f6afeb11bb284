"""dom4j, compiled, against the real library."""

from tests.library.compare import agree, attempts

DOCUMENTS = [
    "<r/>",
    "<?xml version='1.0' encoding='ISO-8859-1'?><r><b>é€</b></r>",
    '<?xml version="1.0"?><!--c--><r a="1"> <b a="&lt;">x &amp;\n y</b>'
    "<b><![CDATA[<z>]]>é😀</b></r>",
    '<p:r xmlns:p="urn:p" xmlns="urn:d"><p:b p:a="2">1<i>2</i>3</p:b><b>4<?t d?></b></p:r>',
    '<n:r xmlns:n="urn:other"><n:b>own prefix wins</n:b></n:r>',
]
READ = """import org.dom4j.*; import org.dom4j.io.SAXReader; reader = new SAXReader(false);
    reader.setIncludeInternalDTDDeclarations(false);
    reader.setIncludeExternalDTDDeclarations(false);
    Document d = reader.read(new StringReader(xml)); Element r = d.getRootElement();"""


def test_selecting():
    text = (
        READ
        + """out = new ArrayList(); for (Node n : d.selectNodes(path)) {
        out.add(n.asXML()); out.add(n.getStringValue()); out.add(n.getText()); }
        out.add(d.valueOf(path)); out.add("" + (r.selectSingleNode(path) == null));"""
    )
    paths = ["/", "/*", "//b", "//text()", "//@*", "*/*[2]", "//comment()", "//*[@a > 0]", "b"]
    agree(text, xml=DOCUMENTS, path=paths, every_pair=True)


def test_declared_prefixes():
    text = READ + 'r.add(new Namespace("n", "urn:p")); r.add(new Namespace("n", "urn:d"));'
    text += attempts(
        'd.selectNodes("//n:b/text()").size()',
        'r.valueOf("n:b")',
        'd.valueOf("count(//*)")',
        messages=False,
    )
    agree(text, xml=DOCUMENTS)


def test_elements():
    text = READ + attempts(
        "r.getName()", 'r.elementText("b")', 'r.elements("b").size()', messages=False
    )
    text += """for (Element e : r.elements()) { out.add(e.getTextTrim());
        out.add("" + e.attributeValue("a") + (e.element("i") == null)); }"""
    agree(text, xml=DOCUMENTS)


def test_parse_text():
    text = attempts("org.dom4j.DocumentHelper.parseText(xml).asXML()", messages=False)
    agree(text, xml=DOCUMENTS, may_refuse=1 / len(DOCUMENTS))


def test_bad_xml_can_be_caught():
    text = (
        "out = new ArrayList(); try { new org.dom4j.io.SAXReader().read(new StringReader(xml)); }"
    )
    text += 'catch (org.dom4j.DocumentException e) { out.add("bad"); }'
    agree(text, xml=["", "<a>", "<a/>", " <?xml version='1.0'?><a/>", "<p:a/>", "<a>&x;</a>"])


def test_bad_xpath_throws_dom4js_classes():
    text = (
        READ
        + """out = new ArrayList(); try { d.selectNodes(path); }
        catch (InvalidXPathException e) { out.add("invalid"); }
        catch (XPathException e) { out.add("failed"); }"""
    )
    agree(text, xml=["<r/>"], path=["/r[", "", "/p:r", "nothing()", "r"], every_pair=True)
