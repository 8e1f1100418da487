"""What we hold on a person: handing it over, erasing it, and not keeping it for longer than needed."""
