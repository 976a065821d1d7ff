"""An uploader whose file is opened as soon as it arrives."""

from collections.abc import Callable

import streamlit as st

from sdm_core.errors import InputError
from sdm_core.explorer.session import Notice
from sdm_core.ui.tab import Tab


def open_once(tab: Tab, label: str, open_file: Callable[[bytes], None], most_mb: int | None = None) -> None:
    """The uploader is replaced once its file is read, so that a file is opened only once."""
    upload = st.file_uploader(label, key=f"{label}#{tab.uploads}", max_upload_size=most_mb)
    if upload is None:
        return
    tab.uploads += 1
    tab.session.notice = None
    try:
        open_file(upload.getvalue())
    except InputError as error:
        tab.session.notice = Notice("problem", f"The file was not opened, and your work is as it was. {error}")
    st.rerun()
