"""WNTR's classes by name, which spares those without WNTR its import."""


def is_a(thing: object, *class_names: str) -> bool:
    return any(ancestor.__name__ in class_names for ancestor in type(thing).__mro__)
