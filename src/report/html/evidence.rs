//! Evidence in the pieces that a template draws: changed spans of a line, code within prose, and
//! playing cards.

use similar::{Algorithm, DiffTag, capture_diff_slices};

/// Longer lines are marked from their first difference on, which takes no search.
const MAX_COMPARED_LENGTH: usize = 500;

pub struct Span {
    pub text: String,
    pub changed: bool,
}

/// `line` in spans, with those that `other` lacks marked and their spaces drawn.
pub fn spans(line: &str, other: &Option<String>) -> Vec<Span> {
    let (line, other) = (words(line), words(other.as_deref().unwrap_or_default()));
    let ranges = if line.len().max(other.len()) > MAX_COMPARED_LENGTH {
        let same = line.iter().zip(&other).take_while(|(a, b)| a == b).count();
        vec![(0..same, false), (same..line.len(), true)]
    } else {
        let steps = capture_diff_slices(Algorithm::Myers, &line, &other);
        steps.iter().map(|step| (step.old_range(), step.tag() != DiffTag::Equal)).collect()
    };
    let span = |(range, changed): (std::ops::Range<usize>, bool)| {
        let text = line[range].concat();
        let drawn = || text.replace(' ', "·").replace('\t', "→").replace('\u{a0}', "⍽");
        Span { text: if changed { drawn() } else { text }, changed }
    };
    ranges.into_iter().filter(|(range, _)| !range.is_empty()).map(span).collect()
}

/// Runs of letters and digits, and every other character alone.
fn words(mut line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while let Some(first) = line.chars().next() {
        let run = line.find(|c: char| !c.is_alphanumeric()).unwrap_or(line.len());
        let (word, rest) = line.split_at(run.max(first.len_utf8()));
        words.push(word);
        line = rest;
    }
    words
}

/// Text in pieces, each with whether backticks marked it as code.
pub fn pieces(text: &str) -> Vec<(&str, bool)> {
    if text.matches('`').count() % 2 == 1 {
        return vec![(text, false)];
    }
    text.split('`').zip([false, true].into_iter().cycle()).collect()
}

pub struct Card {
    pub rank: String,
    pub suit: &'static str,
    pub red: bool,
}

pub fn card(code: &str) -> Card {
    let suits = [('C', "♣"), ('D', "♦"), ('H', "♥"), ('S', "♠")];
    let suited =
        suits.into_iter().find_map(|(letter, suit)| Some((code.strip_suffix(letter)?, suit)));
    let (rank, suit) = suited.filter(|(rank, _)| !rank.is_empty()).unwrap_or((code, ""));
    Card { rank: rank.to_string(), suit, red: ["♦", "♥"].contains(&suit) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_differs_is_marked_and_its_spaces_show() {
        let spans = spans("Game  over!", &Some("Game Over!".into()));
        let marked =
            |span: &Span| if span.changed { format!("[{}]", span.text) } else { span.text.clone() };
        assert_eq!(spans.iter().map(marked).collect::<String>(), "Game [·over]!");
    }

    #[test]
    fn only_paired_backticks_mark_code() {
        assert_eq!(pieces("a `for` loop"), [("a ", false), ("for", true), (" loop", false)]);
        assert_eq!(pieces("a stray ` here"), [("a stray ` here", false)]);
    }

    #[test]
    fn a_card_has_a_suit_only_if_its_game_does() {
        let (ten, king) = (card("TH"), card("K"));
        assert_eq!((&*ten.rank, ten.suit, ten.red), ("T", "♥", true));
        assert_eq!((&*king.rank, king.suit, king.red), ("K", "", false));
    }
}
