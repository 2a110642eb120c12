"""Java's generator, hash order and Weka's sort."""


class Random:
    def __init__(self, seed):
        self.state = (seed ^ 0x5DEECE66D) % 2**48

    def bits(self, count):
        self.state = (self.state * 0x5DEECE66D + 11) % 2**48
        return self.state >> (48 - count)

    def below(self, bound):
        while True:
            drawn = self.bits(31)
            if bound.bit_count() == 1:
                return bound * drawn >> 31
            if drawn - drawn % bound + bound - 1 < 2**31:
                return drawn % bound


def shuffled(items, seed):
    items, random = list(items), Random(seed)
    for last in reversed(range(1, len(items))):
        other = random.below(last + 1)
        items[last], items[other] = items[other], items[last]
    return items


def java_hash(elements, start):
    for element in elements:
        start = (31 * start + element) % 2**32
    return start


def in_hash_order(keys, hash_of, size=16):
    def bucket(key):
        return (hash_of(key) ^ hash_of(key) >> 16) % size

    held = []
    for key in dict.fromkeys(keys):
        held.append(key)
        if size < 64 and sum(bucket(other) == bucket(key) for other in held) > 8:
            size *= 2
        if len(held) > 0.75 * size:
            size *= 2
    return sorted(held, key=bucket)


def weka_sorted(items, key):
    items = list(items)

    def swap(a, b):
        items[a], items[b] = items[b], items[a]

    def sort(left, right):
        centre = (left + right) // 2
        pairs = [(left, centre), (left, right), (centre, right)] if right - left > 1 else [(left, right)]
        for a, b in pairs if right > left else []:
            if key(items[a]) > key(items[b]):
                swap(a, b)
        if right - left < 3:
            return
        swap(centre, right - 1)
        pivot, up, down = key(items[right - 1]), left, right - 1
        while True:
            up = next(i for i in range(up + 1, right) if key(items[i]) >= pivot)
            down = next(i for i in range(down - 1, left - 1, -1) if key(items[i]) <= pivot)
            if up >= down:
                break
            swap(up, down)
        swap(up, right - 1)
        sort(left, up - 1)
        sort(up + 1, right)

    sort(0, len(items) - 1)
    return items
