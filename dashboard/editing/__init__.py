"""What the editing page is told, and what it sends back."""
