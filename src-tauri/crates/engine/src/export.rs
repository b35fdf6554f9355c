//! Writes the notes as an Obsidian vault.
