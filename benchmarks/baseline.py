"""The stock Streamlit page that browser speed is measured against: a slider, three charts, and no model."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

value = st.slider("Value", 0, 256, 111)
random = np.random.default_rng(value)
st.plotly_chart(go.Figure(go.Heatmap(z=random.integers(-5, 6, (64, 256)))))
st.plotly_chart(go.Figure(go.Scatter(y=random.normal(size=256).cumsum())))
st.plotly_chart(go.Figure(go.Bar(y=random.normal(size=256))))
