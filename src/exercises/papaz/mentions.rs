//! Finds the places in the output that may show a hand.

use std::ops::Range;

use super::cards::{self, Card};
use super::tokens::{Meaning, Token};

pub struct TokenLine<'a, 'b> {
    pub number: usize,
    pub tokens: &'b [Token<'a>],
}

/// A player's label with the text up to the next one, or cards with no label.
pub struct Mention {
    /// An index into the lines.
    pub line: usize,
    pub tokens: Range<usize>,
    pub player: Option<usize>,
    pub cards: Vec<Card>,
    /// A hash of the words between the label and the cards. Two hands that are shown together
    /// usually have the same one.
    pub phrase: u64,
    /// A word for "hand" is in that phrase, or just before the label.
    pub says_hand: bool,
    pub has_colon: bool,
    /// Nothing else is on its line.
    pub alone: bool,
    /// Its cards could be a number: at most two, all digits.
    pub numeric: bool,
}

pub fn mentions(lines: &[TokenLine]) -> Vec<Mention> {
    let mut found: Vec<Mention> = Vec::with_capacity(lines.len());
    // If the deal shows both hands as two words on one line, then `K | 9` is two hands too, and not
    // one hand of two cards.
    let hands_share_a_line =
        lines.iter().any(|line| line.tokens.iter().filter(|token| is_long_run(token)).count() == 2);
    for (index, line) in lines.iter().enumerate() {
        let tokens = line.tokens;
        let mut labels = tokens.iter().enumerate().filter_map(|(at, token)| match token {
            Token::Label(player) => Some((at, *player)),
            _ => None,
        });
        let mut label = labels.next();
        if label.is_none() {
            add_unlabelled(index, tokens, hands_share_a_line, &mut found);
        }
        while let Some((start, player)) = label {
            label = labels.next();
            let end = label.map_or(tokens.len(), |(at, _)| at);
            let mention = labelled(index, tokens, start..end, player);
            // The label that ends "... draws from Player 1" is not an empty hand.
            let is_bare = mention.cards.is_empty() && !mention.has_colon && !mention.says_hand;
            if !(is_bare && tokens[..start].iter().any(|token| token.means(Meaning::Draws))) {
                found.push(mention);
            }
        }
    }
    found
}

fn labelled(line: usize, all: &[Token], range: Range<usize>, player: usize) -> Mention {
    let tokens = &all[range.start + 1..range.end];
    let mut depth = 0;
    let colon = tokens.iter().position(|token| {
        depth += i32::from(*token == Token::Mark('(')) - i32::from(*token == Token::Mark(')'));
        depth == 0 && matches!(token, Token::Mark(':' | '='))
    });
    let first_run = |from| (from..tokens.len()).find(|&at| is_cards(tokens, at));
    let mut start = first_run(colon.unwrap_or(0));
    // In "hand: (3) 589" and "hand: (0)" the number is the hand's size.
    if let Some(at) = start.filter(|&at| in_parentheses(tokens, at)) {
        start = first_run(at + 1).or(start.filter(|_| tokens[at] != Token::Cards("0")));
    }
    let phrase = &tokens[..colon.or(start).unwrap_or(tokens.len())];
    let lead = &all[range.start.saturating_sub(3)..range.start];
    let cards = start.map_or(Vec::new(), |start| card_run(tokens, start).0);
    Mention {
        line,
        player: Some(player),
        phrase: phrase_hash(phrase) ^ u64::from(colon.is_some()),
        says_hand: phrase.iter().chain(lead).any(|token| token.means(Meaning::Hand)),
        has_colon: colon.is_some(),
        alone: false,
        numeric: is_numeric(&cards),
        cards,
        tokens: range,
    }
}

/// Adds the cards that end a line with no label. They go to a label on the line above if that has a
/// colon and no cards, and are otherwise a mention of their own.
fn add_unlabelled(
    line: usize,
    tokens: &[Token],
    hands_share_a_line: bool,
    found: &mut Vec<Mention>,
) {
    let text_ends = tokens.iter().rposition(|token| matches!(token, Token::Word(..)));
    let alone = text_ends.is_none();
    let mut from = text_ends.map_or(0, |last| last + 1);
    // A count such as "(51 cards)" may follow the cards, so a long run is taken wherever it is.
    from = tokens.iter().position(is_long_run).map_or(from, |at| at.min(from));
    while let Some(start) = (from..tokens.len()).find(|&at| is_cards(tokens, at)) {
        let (cards, end) =
            card_run(if hands_share_a_line { &tokens[..=start] } else { tokens }, start);
        from = end;
        let numeric = is_numeric(&cards);
        match found.last_mut() {
            Some(label)
                if alone && label.line + 1 == line && label.cards.is_empty() && label.has_colon =>
            {
                (label.cards, label.numeric) = (cards, numeric);
            }
            _ => found.push(Mention {
                line,
                tokens: start..end,
                player: None,
                cards,
                phrase: 0,
                says_hand: false,
                has_colon: false,
                alone,
                numeric,
            }),
        }
    }
}

/// Whether the token has so many cards that it must be a dealt hand or the deck.
fn is_long_run(token: &Token) -> bool {
    matches!(token, Token::Cards(word) if word.len() > 15)
}

/// Whether the token is cards, and not a number in other text.
pub fn is_cards(tokens: &[Token], at: usize) -> bool {
    let Token::Cards(word) = tokens[at] else { return false };
    let is_value = word.len() <= 2 && matches!(tokens[..at].last(), Some(Token::Mark(':' | '=')));
    let before = at.checked_sub(1 + usize::from(is_value)).map(|before| tokens[before]);
    let counted = before.is_some_and(|t| t.means(Meaning::Counter) || t == Token::Mark('#'));
    let has_unit = tokens.get(at + 1).is_some_and(|token| token.means(Meaning::Unit));
    let number = word.bytes().all(|letter| letter.is_ascii_digit());
    !(number && counted || has_unit && word.len() <= 2 && (number || word == "A"))
}

fn in_parentheses(tokens: &[Token], at: usize) -> bool {
    let around = (at.checked_sub(1).map(|before| tokens[before]), tokens.get(at + 1));
    around == (Some(Token::Mark('(')), Some(&Token::Mark(')')))
        && matches!(tokens[at], Token::Cards(word) if word.len() <= 2 && word.parse::<u8>().is_ok())
        && tokens.get(at + 2) != Some(&Token::Mark('('))
}

/// The cards from `start` on, over whatever separates them, and the index after them.
fn card_run(tokens: &[Token], start: usize) -> (Vec<Card>, usize) {
    let opener = start.checked_sub(1).map(|before| tokens[before]);
    let mut cards = Vec::new();
    let mut end = start;
    for (at, token) in tokens.iter().enumerate().skip(start) {
        match token {
            Token::Cards(word) if is_cards(tokens, at) => {
                cards.extend(cards::spelled(word));
                end = at + 1;
            }
            // "[5] [8]" goes on, but "58 [2]" and "[5, 8] [5, 8, K]" do not.
            Token::Mark('[' | '(' | '{' | '<') => {
                let single = matches!(tokens[start], Token::Cards(word) if cards::spelled(word).count() == 1)
                    && matches!(tokens.get(start + 1), Some(Token::Mark(']' | ')' | '}' | '>')));
                if !single || opener != Some(*token) {
                    break;
                }
            }
            Token::Mark(',' | '\'' | '"' | ']' | ')' | '}' | '>' | '-' | ';') => {}
            Token::Mark('|' | '/') if cards.len() <= (at - start).div_ceil(2) => {}
            _ => break,
        }
    }
    (cards, end)
}

fn is_numeric(cards: &[Card]) -> bool {
    (1..=2).contains(&cards.len()) && cards.iter().all(|&card| !(10..13).contains(&card))
}

/// Hashes the words alone, so that case, punctuation and counts make no difference.
fn phrase_hash(phrase: &[Token]) -> u64 {
    let words = phrase.iter().filter_map(|token| match token {
        Token::Word(word, meaning) if *meaning != Meaning::Unit => Some(word.bytes()),
        _ => None,
    });
    crate::text::hash(words.flatten().map(|byte| byte.to_ascii_lowercase()))
}
