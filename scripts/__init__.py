"""Programs that make the files which the course ships ready-made."""
