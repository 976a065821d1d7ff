"""The uploader for people's ratings of arguments."""

import streamlit as st

from sdm_core._wording import count_of
from sdm_core.datasets.mammals import ANIMALS
from sdm_core.errors import InputError
from sdm_core.experiments import people
from sdm_core.explorer.catalogue import R
from sdm_core.explorer.session import Notice
from sdm_core.files import ratings
from sdm_core.model import plain_errors
from sdm_core.ui.importer import UPLOAD_MB, parse_upload
from sdm_core.ui.outline import need_streamlit
from sdm_core.ui.screen import Screen


def rated_arguments(screen: Screen[people.Settings, R]) -> None:
    """The uploader is replaced once its file is read, so that a file is taken only once."""
    need_streamlit()
    tab = screen.tab
    with screen.side:
        upload = st.file_uploader(
            "A class's ratings: CSV or XLSX", key=f"ratings#{tab.uploads}", max_upload_size=UPLOAD_MB
        )
        st.download_button(
            "Blank template", ratings.TEMPLATE, "ratings.csv", "text/csv", on_click="ignore", size="small"
        )
    if upload is None:
        return
    try:
        with screen.above:
            found = parse_upload(screen, upload.getvalue(), upload.file_id, ratings.read_ratings, animals=ANIMALS)
        with plain_errors():
            rated = screen.settings.changed(ratings=found.arguments, raters=found.raters)
            tab.session.change(rated, "Loading this file in place of the last", done=Notice("good", _loaded(found)))
    except InputError as error:
        tab.session.notice = Notice("problem", f"The file was not loaded. {error}")
    tab.uploads += 1
    st.rerun()


def _loaded(found: ratings.Ratings) -> str:
    averaged = f", averaged over {found.raters:,} raters" if found.raters > 1 else ""
    loaded = f"Loaded {count_of(len(found.arguments), 'rated argument')}{averaged}."
    return " ".join([loaded, *found.notes, "The sweep can now use the arguments too."])
