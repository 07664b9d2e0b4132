from .versions import sort_key


def offer(current, published):
    newer = [version for version in published if sort_key(version) > sort_key(current)]
    return max(newer, key=sort_key, default=None)
