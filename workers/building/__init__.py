"""From an upload to a program: archives, repairs, languages and compilers."""
