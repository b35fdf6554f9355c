//! Numbers and lists, as a sentence has them.

/// A list is cut after this many, as more are not read.
const MOST_LISTED: usize = 3;

/// "12,400".
pub fn number(n: usize) -> String {
    if n < 1000 { n.to_string() } else { format!("{},{:03}", number(n / 1000), n % 1000) }
}

/// "1 note", "1,200 notes".
pub fn counted(n: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(n), if n == 1 { "" } else { "s" })
}

/// "a, b and c", "a, b, c and 2 more".
pub fn listed(items: &[String]) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [first @ .., last] if items.len() <= MOST_LISTED => format!("{} and {last}", first.join(", ")),
        _ => format!("{} and {} more", items[..MOST_LISTED].join(", "), items.len() - MOST_LISTED),
    }
}
