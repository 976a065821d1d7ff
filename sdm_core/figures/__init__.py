"""Results as figures: charts, which Plotly draws, and drawings, which are SVG. One module for each page."""
