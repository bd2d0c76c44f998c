"""Made-up authors, whose party shows in their words, and a model that reads those words."""

import csv
import json
import random

OPENINGS = [
    "I keep thinking about", "We should all talk more about", "My neighbour asked me about", "Just read a piece on",
    "Nobody at work mentions", "Spent the evening learning about", "There is a talk on", "Still curious about",
]  # fmt: skip
ENDINGS = [
    "before winter comes", "while the kettle boils", "on the long bus home", "after a rainy weekend",
    "with my older sister", "instead of sleeping", "during lunch today", "for the third time", "down by the river",
]  # fmt: skip
TOPICS = {
    "Democrat": ["unions", "solar panels", "clinics", "teachers", "public transit", "wetlands"],
    "Republican": ["deregulation", "ranchers", "border patrols", "tax relief", "hunting", "pipelines"],
}


def posts_of(party, count, seed):
    draw = random.Random(seed)
    return [
        f"{draw.choice(OPENINGS)} {draw.choice(TOPICS[party])} {draw.choice(ENDINGS)}, day {draw.randrange(999)}."
        for _ in range(count)
    ]


def made_up_posts(authors=60, each=8):
    """(author, text) rows. A third of the authors are Republicans."""
    parties = ["Democrat" if number % 3 else "Republican" for number in range(authors)]
    return [(f"zq{n}x", post) for n, party in enumerate(parties) for post in posts_of(party, each, n)]


def party_of(text):
    return max(TOPICS, key=lambda party: sum(topic in text for topic in TOPICS[party]))


def reader(prompt, options):
    """Sure of an author's party, and of nothing else."""
    telling = any(topic in prompt for topics in TOPICS.values() for topic in topics)
    weights = [20 if telling and option == party_of(prompt) else 1 for option in options]
    return [weight / sum(weights) for weight in weights]


def write_posts(path, rows, columns=("author", "text")):
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            csv.writer(file).writerows([columns, *rows])
        else:
            file.writelines(json.dumps(dict(zip(columns, row, strict=True))) + "\n" for row in rows)
    return path
