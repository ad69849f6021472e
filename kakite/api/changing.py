"""Changing an index."""

import functools
from collections.abc import Iterable

from index.document import Document
from index.reading import clean_name
from index.storage.catalogue import Editor
from kakite.api.handle import Handle
from retrieval.building import changes
from retrieval.building.intake import Intake, Summary


class Changing(Handle):
    def add(
        self,
        documents: Iterable[Document] = (),
        *,
        background: Iterable[Document] = (),
        refit: bool = True,
        dry_run: bool = False,
    ) -> Summary:
        """New candidates, or more text for known ones. It refits when the text has doubled."""
        with self.reader.view() as view:
            intake = Intake(documents, background, view.settings.drop_dialogue)
        if dry_run:
            return changes.rehearse(self.reader, intake)
        return self._changer.add(intake, refit)

    def remove(self, *authors: str, documents: Iterable[str] = ()) -> None:
        """Remove authors, or documents by their ids. `refit` then erases the last traces."""

        def step(editor: Editor) -> None:
            for key in dict.fromkeys([documents] if isinstance(documents, str) else documents):
                editor.remove_document(key)
            for name in dict.fromkeys(map(clean_name, authors)):
                editor.remove(name)

        self._changer.edit(step)

    def rename(self, old: str, new: str, *, merge: bool = False) -> None:
        self._changer.edit(lambda editor: editor.rename(clean_name(old), clean_name(new), merge))

    def refit(self, *, seed: int | None = None) -> None:
        """Fit the model and the calibration anew, on the text as it now is."""
        self._changer.refit(seed)

    @functools.cached_property
    def _changer(self) -> changes.Changer:
        return changes.Changer(self.reader, self.workers)
