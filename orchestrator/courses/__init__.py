"""What a course needs: its roster, and its marks."""
