"""The app without Streamlit: its views, a visitor's session, the lesson, the server's jobs, links and exports."""
