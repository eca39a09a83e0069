"""Changes the text of each kind of file so that taking a change back restores every byte."""
