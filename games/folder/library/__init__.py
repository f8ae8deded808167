"""What is laid beside every referee that is written in Python."""
