"""Top-1 accuracy of the default, beside the SVM, the TF-IDF centroid and Cosine Delta."""

from statistics import mean

from kakite.api.index import Index
from kakite.index.reading import Query
from kakite.retrieval.scorers.whitening import unit
from kakite.retrieval.search.question import Question
from tools.benchmarks.peers import Guess, Peers
from tools.benchmarks.tasks import TASKS, Task, built, header, parser, right, row

_MOST_FOR_SVM = 1000  # authors


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--task", action="append", choices=[*TASKS, "uneven"])
    arguments.add_argument("--no-peers", action="store_true")
    arguments.add_argument("--exhaustive", action="store_true", help="also without the shortlist")
    options = arguments.parse_args()
    searches = {"default": False} | ({"exhaustive": True} if options.exhaustive else {})
    names = [] if options.no_peers else ["Cosine Delta", "TF-IDF centroid", "SVM"]
    header("task", "query", "queries", *names, *searches)
    figures, shortlists = [], {}
    for name in options.task or [*TASKS, "uneven"]:
        task = Task.load(options, name)
        with built(task.documents(), options.jobs) as index:
            peers = _peers(task, index) if names else []
            for length, queries in task.queries.items():
                ours = [
                    float(mean(right(queries, index.query_many(queries, 1, exhaustive=everyone))))
                    for everyone in searches.values()
                ]
                row(name, f"{length:,}", len(queries), *(_score(p, queries) for p in peers), *ours)
                figures.append(ours[0])
            with index.reader.view() as view:
                shortlists[name] = view.fitted.calibration.shortlists.tolist()
    print(f"\nMean of the default's {len(figures)} rows: {mean(figures):.3f}")
    print(f"Shortlists: {shortlists}")


def _peers(task: Task, index: Index) -> list[Guess | None]:
    peers = Peers(task.documents())
    return [
        _delta(index),
        peers.centroid(),
        peers.svm() if len(task.known) <= _MOST_FOR_SVM else None,
    ]


def _delta(index: Index) -> Guess:
    """The method `delta` on 2,000 words, exhaustive, with the candidates' vectors made once."""
    with index.reader.view() as view:
        delta, numbers = view.fitted.delta.chosen(2000, 0), view.candidates
        vectors = unit(delta.z_scores([view.raw(number).tallies.words for number in numbers]))

    def closest(text: str) -> str:
        with index.reader.view() as view:
            cosines = vectors @ delta.z_scores([Question.of_text(view, text).raw.tallies.words])[0]
            return view.catalogue.candidate(numbers[cosines.argmax()]).name

    return lambda texts: list(map(closest, texts))


def _score(guess: Guess | None, queries: list[Query]) -> float | str:
    if guess is None:
        return ""
    names = guess([query.text for query in queries])
    return float(mean(name == query.author for name, query in zip(names, queries, strict=True)))


if __name__ == "__main__":
    main()
