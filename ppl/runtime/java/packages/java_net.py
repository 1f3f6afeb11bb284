"""java.net."""

from ppl.runtime.activities.base import Effect
from ppl.runtime.java import charsets, connections, urls
from ppl.runtime.java.connections import HttpURLConnection, URLConnection
from ppl.runtime.java.table import Member, define, define_exceptions
from ppl.runtime.java.urls import URI, URL

# A URL may name a file.
OPENS = Effect.NETWORK | Effect.READS
_STATUSES = {"OK": 200, "CREATED": 201, "ACCEPTED": 202, "NO_CONTENT": 204, "NOT_FOUND": 404}

define_exceptions(
    urls.MalformedURLException,
    connections.SocketException,
    connections.ConnectException,
    connections.ProtocolException,
    connections.SocketTimeoutException,
    connections.UnknownHostException,
)
define(
    "java.net.URL",
    URL,
    members={
        "new(String)": Member(urls.parse_url, accepts=urls.accepts),
        "new(URL?, String)": Member(urls.resolve_url, accepts=urls.accepts),
        "String getProtocol()": "{0}.protocol",
        "String? getAuthority()": "{0}.authority",
        "String? getUserInfo()": "{0}.user",
        "String getHost()": "{0}.host",
        "int getPort()": "{0}.port",
        "int getDefaultPort()": URL.default_port,
        "String getPath()": "{0}.path",
        "String getFile()": URL.file,
        "String? getQuery()": "{0}.query",
        "String? getRef()": "{0}.ref",
        "String toExternalForm()": "str({0})",
        "InputStream openStream()": Member(connections.open_stream, OPENS),
        "HttpURLConnection|URLConnection$File openConnection()": Member(
            connections.open_connection, OPENS
        ),
    },
)
define("java.net.URI", URI, extends="Comparable", members={"URL toURL()": URI.to_url})
define(
    "java.net.URLConnection",
    URLConnection,
    members={
        "void connect()": URLConnection.connect,
        "InputStream getInputStream()": URLConnection.input,
        "OutputStream getOutputStream()": URLConnection.output,
        "URL getURL()": "{0}.url",
        "int getContentLength()": URLConnection.content_length,
        "String? getContentType()": "{0}.header('content-type')",
        "String? getContentEncoding()": "{0}.header('content-encoding')",
        "String? getHeaderField(String)": URLConnection.header,
        "void setRequestProperty(String, String)": URLConnection.set_header,
        "void addRequestProperty(String, String)": URLConnection.add_header,
        "void setDoInput(boolean)": URLConnection.set_input,
        "void setDoOutput(boolean)": URLConnection.set_output,
        "void setUseCaches(boolean)": URLConnection.set_caching,
        "void setAllowUserInteraction(boolean)": URLConnection.configure,
        "void setConnectTimeout(int)": "{0}.set_timeout('connect', {1})",
        "void setReadTimeout(int)": "{0}.set_timeout('read', {1})",
    },
)
define("java.net.URLConnection$File", connections.FileConnection, extends="URLConnection")
define(
    "java.net.HttpURLConnection",
    HttpURLConnection,
    extends="URLConnection",
    members={
        **{f"static int HTTP_{name}": str(status) for name, status in _STATUSES.items()},
        "void setRequestMethod(String)": HttpURLConnection.set_method,
        "void setInstanceFollowRedirects(boolean)": HttpURLConnection.set_follows_redirects,
        "int getResponseCode()": HttpURLConnection.status,
        "String? getResponseMessage()": HttpURLConnection.reason,
        "InputStream? getErrorStream()": HttpURLConnection.error_stream,
        "void disconnect()": HttpURLConnection.disconnect,
    },
)
define(
    "java.net.URLEncoder",
    members={
        "static String encode(String)": urls.encode_form,
        "static String encode(String, String)": Member(urls.encode_form, accepts=charsets.accepts),
    },
)
define(
    "java.net.URLDecoder",
    members={
        "static String decode(String)": urls.decode_form,
        "static String decode(String, String)": Member(urls.decode_form, accepts=charsets.accepts),
    },
)
