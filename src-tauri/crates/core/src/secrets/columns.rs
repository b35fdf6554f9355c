//! Secrets that are known by the head of their column in a Markdown table.

use super::Secret;

const HEADS: [&str; 5] = ["password", "passphrase", "secret", "token", "key"];

/// `is_real` tells a secret from the other things that such a column holds.
pub fn find(text: &str, is_real: impl Fn(&str) -> bool) -> Vec<Secret> {
    let (mut found, mut above, mut columns) = (Vec::new(), "", Vec::new());
    for line in text.lines() {
        if !line.contains('|') {
            columns.clear();
        } else if line.contains("--") && line.chars().all(|c| "|-: ".contains(c)) {
            let is_head = |cell: &str| HEADS.iter().any(|head| cell.to_lowercase().ends_with(head));
            columns = cells(above).map(is_head).collect();
        } else {
            for (value, _) in cells(line).zip(&columns).filter(|&(value, &is_it)| is_it && is_real(value)) {
                let start = value.as_ptr().addr() - text.as_ptr().addr();
                found.push(Secret { range: start..start + value.len(), kind: "a credential" });
            }
        }
        above = line;
    }
    found
}

fn cells(row: &str) -> impl Iterator<Item = &str> {
    row.trim().trim_start_matches('|').split('|').map(|cell| cell.trim_matches([' ', '`', '*']))
}
