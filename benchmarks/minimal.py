"""The least that a Streamlit page can do: one slider, and one line of text."""

import streamlit as st

st.text(st.slider("Value", 0, 256, 111))
