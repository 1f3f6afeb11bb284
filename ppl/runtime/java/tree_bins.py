"""A crowded bucket of a HashMap becomes a red-black tree, whose shape decides the order of keys."""

from typing import Any

# A key after its spread hash.
type Item = tuple[int, Any]


class _Node:
    def __init__(self, item: Item, parent: _Node | None) -> None:
        self.item, self.parent = item, parent
        self.children: list[_Node | None] = [None, None]
        self.red = True

    @property
    def side(self) -> int:
        return int(self.parent is not None and self.parent.children[1] is self)

    def child(self, side: int) -> _Node:
        child = self.children[side]
        assert child
        return child


def _is_red(node: _Node | None) -> bool:
    return node is not None and node.red


def _is_above(item: Item, other: Item) -> bool:
    if item[0] != other[0]:
        return item[0] > other[0]
    if type(item[1]) is type(other[1]) and isinstance(item[1], str | int | float):
        return bool(item[1] > other[1])
    # Java goes by addresses here, so any order is one that it could have.
    return (type(item[1]).__name__, id(item[1])) > (type(other[1]).__name__, id(other[1]))


class TreeBin(list[Item]):
    """The list is the order of iteration."""

    def __init__(self, items: list[Item]) -> None:
        super().__init__(items)
        self.root = _Node(items[0], None)
        self.root.red = False
        for item in items[1:]:
            self._attach(item)
        self._root_first()

    def add(self, item: Item) -> None:
        self.insert(self.index(self._attach(item)) + 1, item)
        self._root_first()

    def discard(self, item: Item, movable: bool) -> list[Item]:
        """The bucket without the item. An iterator's removals must move nothing."""
        item = self.pop(self.index(item))
        left, right = self.root.children
        if not self or (movable and not (left and right and left.children[0])):
            return list(self)
        node = self.root
        while node.item is not item:
            node = node.child(_is_above(item, node.item))
        self._detach(node)
        if movable:
            self._root_first()
        return self

    def _root_first(self) -> None:
        self.insert(0, self.pop(self.index(self.root.item)))

    def _replace(self, old: _Node, new: _Node | None) -> None:
        if old.parent:
            old.parent.children[old.side] = new
        elif new:
            self.root = new
        if new:
            new.parent = old.parent

    def _raise(self, node: _Node) -> None:
        """Rotates a node above its parent."""
        parent, side = node.parent, node.side
        assert parent
        inner = parent.children[side] = node.children[1 - side]
        if inner:
            inner.parent = parent
        self._replace(parent, node)
        node.children[1 - side], parent.parent = parent, node

    def _attach(self, item: Item) -> Item:
        """Returns the item under which the new one first hung."""
        leaf = self.root
        while below := leaf.children[_is_above(item, leaf.item)]:
            leaf = below
        node = leaf.children[_is_above(item, leaf.item)] = _Node(item, leaf)
        while (parent := node.parent) and parent.red and (grandparent := parent.parent):
            uncle = grandparent.children[1 - parent.side]
            grandparent.red = True
            if uncle and uncle.red:
                parent.red = uncle.red = False
                node = grandparent
                continue
            if node.side != parent.side:
                self._raise(node)
                parent = node
            self._raise(parent)
            parent.red = False
            break
        self.root.red = False
        return leaf.item

    def _detach(self, node: _Node) -> None:
        if all(node.children):
            successor = node.child(1)
            while successor.children[0]:
                successor = successor.child(0)
            node.item, node = successor.item, successor
        heir = node.children[0] or node.children[1]
        if heir:
            heir.red = False
        elif not node.red:
            self._rebalance(node)
        self._replace(node, heir)

    def _rebalance(self, node: _Node) -> None:
        """Makes up for the black that the paths through a node are about to lose."""
        while (parent := node.parent) and not node.red:
            near, far = node.side, 1 - node.side
            if (sibling := parent.child(far)).red:
                sibling.red, parent.red = False, True
                self._raise(sibling)
                sibling = parent.child(far)
            if not any(map(_is_red, sibling.children)):
                sibling.red, node = True, parent
                continue
            if not _is_red(sibling.children[far]):
                sibling = sibling.child(near)
                self._raise(sibling)
            self._raise(sibling)
            sibling.red, parent.red, sibling.child(far).red = parent.red, False, False
            return
        node.red = False
