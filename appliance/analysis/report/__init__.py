"""The researcher's report: what is counted, and a section of the page for each part."""
