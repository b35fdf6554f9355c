//! Lays notes out in two dimensions by meaning.
