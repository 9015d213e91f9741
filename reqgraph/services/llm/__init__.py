"""A language model that the user has named. Its replies only ever become proposals."""
