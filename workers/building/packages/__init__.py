"""What is mounted beside a program: its game's runtime, and the Python packages that its requirements.txt names."""
