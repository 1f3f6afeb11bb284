"""java.util."""

from ppl.runtime.activities.base import Effect
from ppl.runtime.java import arrays, containers, lists, maps, sets, throwables
from ppl.runtime.java.containers import Collection
from ppl.runtime.java.iterators import Iterator
from ppl.runtime.java.list_views import FixedList, SubList
from ppl.runtime.java.lists import ArrayList, LinkedList, List, Stack, Vector
from ppl.runtime.java.maps import Entry, Hashtable, Map, TreeMap
from ppl.runtime.java.packages import java_util_codes, java_util_dates  # noqa: F401
from ppl.runtime.java.randoms import Random
from ppl.runtime.java.table import Implementation, Member, define, define_exceptions
from ppl.runtime.java.tokens import Scanner, StringTokenizer, scan_file

_APPEND = "({0}.append({1}), True)[-1]"
_INDEX = "{0}[{1}]"
_BAD_INDEX = (throwables.ArrayIndexOutOfBoundsException,)
_BAD_ITEM = (throwables.NullPointerException, throwables.ClassCastException)

define(
    "java.util.Iterator",
    Iterator,
    members={
        "boolean hasNext()": Iterator.has_next,
        "E next()": Iterator.next,
        "void remove()": Iterator.remove,
    },
)
# Over a list that nothing changes: the items still to come, the next one last.
define(
    "java.util.Iterator$Rest",
    list,
    extends="Iterator",
    members={
        "boolean hasNext()": bool,
        "E next()": Member(lists.take_last, quick="{0}.pop()"),
        # Calling it is a change, after which the compiler starts again without this class.
        "void remove()": "None",
    },
)
define(
    "java.util.Enumeration",
    Iterator,
    members={"boolean hasMoreElements()": Iterator.has_next, "E nextElement()": Iterator.next},
)
define(
    "java.util.Collection",
    extends="Iterable",
    members={
        "int size()": len,
        "boolean isEmpty()": "not {0}",
        "Iterator<E> iterator()": "{0}.iterator()",
        "boolean contains(Object)": ArrayList.contains,
        "boolean containsAll(Collection<Object>)": Collection.contains_all,
        "boolean removeAll(Collection<Object>)": Collection.remove_all,
        "boolean retainAll(Collection<Object>)": Collection.retain_all,
        "void clear()": List.remove_every,
        "E[] toArray()": list,
        "That toArray(That[])": Collection.to_array,
    },
)
define(
    "java.util.List",
    extends="Collection",
    members={
        "boolean add(E)": _APPEND,
        "void add(int, E)": List.add_at,
        "boolean addAll(Collection<E>)": List.add_all,
        "boolean addAll(int, Collection<E>)": List.add_all_at,
        "E get(int)": List.get,
        "E set(int, E)": List.set,
        "E remove(int)": List.remove_at,
        "boolean remove(Object)": List.remove_item,
        "int indexOf(Object)": List.index_of,
        "int lastIndexOf(Object)": List.last_index_of,
        "List$SubList<E> subList(int, int)": SubList,
    },
)
define("java.util.Queue", extends="Collection")
define("java.util.List$SubList", SubList, extends="List")
define("java.util.Arrays$ArrayList", FixedList, extends="List")
define(
    "java.util.ArrayList",
    ArrayList,
    extends="List",
    members={
        "new()": ArrayList,
        "new(int)": lists.array_list,
        "E get(int)": Member(List.get, quick=_INDEX),
        "new(Collection<E>)": ArrayList,
        "This clone()": ArrayList.copy_list,
    },
)
define(
    "java.util.LinkedList",
    LinkedList,
    extends="List Queue",
    members={
        "new()": LinkedList,
        "new(Collection<E>)": LinkedList,
        "void addFirst(E)": "{0}.add_at(0, {1})",
        "void addLast(E)": "{0}.append({1})",
        "boolean offer(E)": _APPEND,
        "E getFirst()": lists.first,
        "E getLast()": lists.last,
        "E remove()": lists.remove_first,
        "E removeFirst()": lists.remove_first,
        "E removeLast()": lists.remove_last,
        "E? poll()": LinkedList.poll,
        "E? peek()": "next(iter({0}), None)",
    },
)
define(
    "java.util.Vector",
    Vector,
    extends="List",
    rewords=_BAD_INDEX,
    members={
        "new()": Vector,
        "new(int)": lists.vector,
        "new(Collection<E>)": Vector,
        "This clone()": ArrayList.copy_list,
        "void addElement(E)": "{0}.append({1})",
        "void insertElementAt(E, int)": "{0}.add_at({2}, {1})",
        "void setElementAt(E, int)": Vector.set_element_at,
        "E get(int)": Member(List.get, quick=_INDEX),
        "E elementAt(int)": Member(Vector.element_at, quick=_INDEX),
        "E firstElement()": lists.first,
        "E lastElement()": lists.last,
        "boolean removeElement(Object)": List.remove_item,
        "void removeElementAt(int)": Vector.remove_element_at,
        "void removeAllElements()": List.remove_every,
        "Enumeration<E> elements()": Vector.elements,
    },
)
define(
    "java.util.Stack",
    Stack,
    extends="Vector",
    rewords=_BAD_INDEX,
    members={
        "new()": Stack,
        "E push(E)": "({0}.append({1}), {1})[-1]",
        "E pop()": Stack.take,
        "E peek()": Stack.peek,
        "boolean empty()": "not {0}",
    },
)

define("java.util.Set", extends="Collection")
define("java.util.SortedSet", extends="Set")


def _set(python: type, key: str) -> dict[str, Implementation]:
    return {
        "new()": python,
        f"new(Collection<{key}>)": python,
        f"boolean add({key})": sets.HashSet.add,
        f"boolean addAll(Collection<{key}>)": sets.HashSet.add_all,
        f"boolean remove({'C' if key == 'C' else 'Object'})": sets.KeySet.remove_item,
    }


for _name, _python, _extends in (
    ("HashSet", sets.HashSet, "Set"),
    ("LinkedHashSet", sets.LinkedHashSet, "HashSet"),
):
    define(
        f"java.util.{_name}",
        _python,
        extends=_extends,
        members={**_set(_python, "K"), "new(int)": _python},
    )
define(
    "java.util.TreeSet",
    sets.TreeSet,
    extends="SortedSet",
    rewords=_BAD_ITEM,
    members={
        **_set(sets.TreeSet, "C"),
        "boolean contains(C)": sets.KeySet.contains,
        "E first()": "{0}.owner.first_key()",
        "E last()": "{0}.owner.last_key()",
    },
)

define(
    "java.util.Map",
    members={
        "int size()": len,
        "boolean isEmpty()": "not {0}",
        "V? get(Object)": Map.get,
        "V getOrDefault(Object, V)": Map.get,
        "boolean containsKey(Object)": Map.has,
        "boolean containsValue(Object)": "{1} in {0}.data.values()",
        "V? put(K, V)": Map.put,
        "V? putIfAbsent(K, V)": Map.put_if_absent,
        "void putAll(Map<K, V>)": Map.put_all,
        "V? remove(Object)": Map.remove,
        "void clear()": Map.clear,
        "Map$KeySet<K> keySet()": sets.KeySet,
        "Map$Values<V> values()": maps.View,
        "Map$EntrySet<Map$Entry<K, V>> entrySet()": sets.EntrySet,
    },
)
define(
    "java.util.Map$Entry",
    Entry,
    members={
        "K getKey()": "{0}.key",
        "V getValue()": Entry.value,
        "V setValue(V)": Entry.set_value,
    },
)
define(
    "java.util.Map$KeySet",
    sets.KeySet,
    extends="Set",
    members={"boolean remove(Object)": sets.KeySet.remove_item},
)
define("java.util.Map$EntrySet", sets.EntrySet, extends="Set")
define("java.util.Map$Values", maps.View, extends="Collection")
define("java.util.SortedMap", extends="Map")


def _hashed(python: type) -> dict[str, Implementation]:
    return dict.fromkeys(["new()", "new(int)", "new(Map<K, V>)"], python)


define(
    "java.util.HashMap",
    maps.HashMap,
    extends="Map",
    members={
        **_hashed(maps.HashMap),
        "V? get(Object)": "{0}.data.get({1})",
        "boolean containsKey(Object)": "{1} in {0}.data",
    },
)
define(
    "java.util.LinkedHashMap",
    maps.LinkedHashMap,
    extends="HashMap",
    members=_hashed(maps.LinkedHashMap),
)
define(
    "java.util.Hashtable",
    Hashtable,
    extends="Map",
    rewords=_BAD_ITEM,
    members={
        **_hashed(Hashtable),
        "boolean contains(Object)": Hashtable.has_value,
        "boolean containsValue(Object)": Hashtable.has_value,
        "Hashtable$Enumerator<K> keys()": Hashtable.key_enumeration,
        "Hashtable$Enumerator<V> elements()": Hashtable.value_enumeration,
    },
)
define(
    "java.util.Hashtable$Enumerator",
    Iterator,
    extends="Enumeration Iterator",
    members={"void remove()": None},
)
define(
    "java.util.TreeMap",
    TreeMap,
    extends="SortedMap",
    rewords=_BAD_ITEM,
    members={
        "new()": TreeMap,
        "new(Map<C, V>)": TreeMap,
        "V? get(C)": Map.get,
        "V getOrDefault(C, V)": Map.get,
        "boolean containsKey(C)": Map.has,
        "V? put(C, V)": Map.put,
        "V? putIfAbsent(C, V)": Map.put_if_absent,
        "void putAll(Map<C, V>)": Map.put_all,
        "V? remove(C)": Map.remove,
        "K firstKey()": TreeMap.first_key,
        "K lastKey()": TreeMap.last_key,
    },
)

define(
    "java.util.Collections",
    rewords=_BAD_ITEM,
    members={
        "static void sort(List<C>)": "{0}.sort_items()",
        "static void reverse(List)": "{0}.reverse_items()",
        "static C min(Collection<C>)": containers.least,
        "static C max(Collection<C>)": containers.greatest,
        "static int frequency(Collection, Object)": "list({0}).count({1})",
        "static boolean addAll(List<E>, E[])": "{0}.add_all({1})",
    },
)
define(
    "java.util.Arrays",
    rewords=_BAD_ITEM,
    members={
        "static Arrays$ArrayList<E> asList(E[])": FixedList,
        "static void sort(C[])": containers.sort_array,
        "static void sort(double[])": arrays.sort_reals,
        "static void fill(E[], E)": arrays.fill,
        "static String toString(Object[]?)": arrays.listing,
        **{f"static void sort({kind}[])": "{0}.sort()" for kind in ("int", "long", "char")},
        **{
            f"static void fill({kind}[], {kind})": arrays.fill
            for kind in ("int", "long", "char", "double", "boolean")
        },
        **{
            f"static String toString({kind}[]?)": arrays.listing
            for kind in ("int", "long", "char", "double", "boolean")
        },
    },
)

define(
    "java.util.StringTokenizer",
    StringTokenizer,
    extends="Enumeration",
    members={
        "new(String)": StringTokenizer,
        "new(String, String)": StringTokenizer,
        "new(String, String, boolean)": StringTokenizer,
        "boolean hasMoreTokens()": Iterator.has_next,
        "String nextToken()": Iterator.next,
        "String nextElement()": Iterator.next,
        "int countTokens()": "len({0}.remaining)",
    },
)
define(
    "java.util.Scanner",
    Scanner,
    extends="Iterator",
    members={
        "new(String)": Scanner,
        "new(File)": Member(scan_file, Effect.READS),
        "boolean hasNext()": Scanner.has_next,
        "String next()": Scanner.next,
        "void remove()": None,
        "boolean hasNextLine()": Scanner.has_next_line,
        "String nextLine()": Scanner.next_line,
        "void close()": Scanner.close,
    },
)
define(
    "java.util.Random",
    Random,
    members={
        "new()": Member(Random, Effect.READS),
        "new(long)": Random,
        "void setSeed(long)": Random.set_seed,
        "int nextInt()": Random.next_int,
        "int nextInt(int)": Random.next_int,
        "long nextLong()": Random.next_long,
        "boolean nextBoolean()": Random.next_boolean,
        "float nextFloat()": Random.next_float,
        "double nextDouble()": Random.next_double,
    },
)

define_exceptions(
    throwables.ConcurrentModificationException,
    throwables.NoSuchElementException,
    causes=True,
)
define("java.util.EmptyStackException", throwables.EmptyStackException, extends="RuntimeException")
