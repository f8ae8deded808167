"""Planet Wars, as played in the 2010 Google AI Challenge."""
