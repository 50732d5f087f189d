"""Which words each tag gives, with classes that stand for the words that a treebank lacks."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from wordcost.annotation.cleaning import COMPOUND_PARTS

UNKNOWN = "<unk>"
_LONGEST_SUFFIX = 3
# A class needs this many words that were seen once, and leans on the wider class with the weight of so many.
_CLASS_SIZE, _CLASS_PRIOR = 15, 5.0
# A word seen up to this often may have its class's tags too, with the weight of half an occurrence.
_RARE, _WORD_PRIOR = 10, 0.5
# Rarer tags are dropped: a tag that can give every word would leave no syntactic part in surprisal.
_LEAST_FOR_WORD, _LEAST_FOR_CLASS = 0.02, 0.005

Shares = dict[str, float]


def word_classes(word: str) -> Iterator[str]:
    """From the narrowest to the widest.

    >>> list(word_classes("Zipping"))
    ['<unk-capital-ing>', '<unk-capital-ng>', '<unk-capital-g>', '<unk-capital>', '<unk>']
    """
    if any(character.isdigit() for character in word):
        shape = "code" if any(character.isalpha() for character in word) else "number"
    elif not any(character.isalpha() for character in word):
        shape = "mark"
    elif word.isupper() and len(word) > 1:
        shape = "upper"
    else:
        shape = "capital" if word[0].isupper() else "hyphen" if "-" in word else "lower"
    for length in range(min(_LONGEST_SUFFIX, len(word) - 2), 0, -1):
        if word[-length:].isalpha():
            yield f"<unk-{shape}-{word[-length:].lower()}>"
    yield from (f"<unk-{shape}>", UNKNOWN)


def estimate_emissions(counts: Mapping[tuple[str, str], int]) -> dict[str, Shares]:
    """For each tag, its words' and classes' probabilities, from counts of (tag, word).

    The words seen once stand for the unseen too, so the classes weigh as much as they do (Good-Turing).
    """
    # A capital does not make another word if it mostly has the tags of the word in lower case: The, but not May.
    same: Counter[str] = Counter()
    for (tag, word), count in counts.items():
        same[word] += count if (tag, word.lower()) in counts else -count
    by_word: dict[str, Counter[str]] = defaultdict(Counter)
    for (tag, word), count in counts.items():
        by_word[word.lower() if same[word] > 0 else word][tag] += count
    fewest = min(tags.total() for tags in by_word.values())
    rarest = {word: tags for word, tags in by_word.items() if tags.total() == fewest}
    classes = _class_shares(rarest)

    def class_of(word: str) -> str:
        return next(name for name in word_classes(word) if name in classes)

    weights: dict[str, Shares] = defaultdict(dict)
    members = Counter(map(class_of, rarest))
    for name, shares in classes.items():
        for tag, share in shares.items():
            weights[tag][name] = max(members[name], 1) * share
    for word, tags in by_word.items():
        # Its uses inside compounds say nothing of what a word can be alone.
        alone = sum(count for tag, count in tags.items() if not tag.endswith(COMPOUND_PARTS))
        shares = _mixed(tags, classes[class_of(word)] if alone <= _RARE else {}, _WORD_PRIOR)
        for tag, share in shares.items():
            if tag in tags or share * (tags.total() + _WORD_PRIOR) / (alone + _WORD_PRIOR) >= _LEAST_FOR_WORD:
                weights[tag][word] = tags.total() * share
    return {tag: _mixed(words, {}, 0) for tag, words in weights.items()}


def _class_shares(rarest: Mapping[str, Counter[str]]) -> dict[str, Shares]:
    tags: dict[str, Counter[str]] = defaultdict(Counter)
    wider: dict[str, str] = {}
    for word, own in rarest.items():
        previous = ""
        for name in reversed(list(word_classes(word))):
            tags[name].update(own)
            wider[name], previous = previous, name
    classes: dict[str, Shares] = {}
    for name, own in tags.items():
        # A shape is telling even with few examples: a number is no verb.
        if own.total() >= _CLASS_SIZE or wider[name] in ("", UNKNOWN):
            shares = _mixed(own, classes.get(wider[name], {}), _CLASS_PRIOR)
            classes[name] = {tag: share for tag, share in shares.items() if tag in own or share >= _LEAST_FOR_CLASS}
    return classes


def _mixed(counts: Mapping[str, float], prior: Shares, weight: float) -> Shares:
    total = sum(counts.values()) + weight * sum(prior.values())
    return {key: (counts.get(key, 0) + weight * prior.get(key, 0)) / total for key in {**counts, **prior}}
