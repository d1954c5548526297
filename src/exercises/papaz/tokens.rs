//! Cuts a line into player labels, cards, words and punctuation.

use serde::Deserialize;

use super::cards::is_card_letter;

/// The lab's words, in lower case. The reader knows no phrases of its own.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Words {
    /// Words for "player". A label is one of them followed by 1 or 2, or beside a word from `one`
    /// or `two`.
    player: Vec<String>,
    one: Vec<String>,
    two: Vec<String>,
    hand: Vec<String>,
    /// Verbs whose subject takes a card.
    draws: Vec<String>,
    /// Verbs whose subject is the card.
    drawn: Vec<String>,
    from: Vec<String>,
    by: Vec<String>,
    wins: Vec<String>,
    loses: Vec<String>,
    /// Words that start a new clause.
    joins: Vec<String>,
    /// A number after one of these is not a card.
    counter: Vec<String>,
    /// A number before one of these is not a card.
    unit: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    Player,
    Number(usize),
    /// A word that is a player's whole label.
    Name(usize),
    Hand,
    Draws,
    Drawn,
    From,
    By,
    Wins,
    Loses,
    Joins,
    Counter,
    Unit,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    /// Player 0 or 1.
    Label(usize),
    Cards(&'a str),
    Word(&'a str, Meaning),
    /// Punctuation: any character that is not a letter, a digit or white space.
    Mark(char),
}

impl Token<'_> {
    pub fn means(&self, meaning: Meaning) -> bool {
        matches!(self, Token::Word(_, found) if *found == meaning)
    }
}

#[derive(Clone, Default)]
pub struct Vocabulary {
    /// By their length in bytes, which makes a look-up a few comparisons.
    words: Vec<Vec<(String, Meaning)>>,
    /// `t`, `j`, `q` and `k` are cards too.
    pub lowercase_cards: bool,
}

impl Vocabulary {
    pub fn new(words: Words) -> Vocabulary {
        let mut vocabulary = Vocabulary::default();
        for (words, meaning) in [
            (words.player, Meaning::Player),
            (words.one, Meaning::Number(0)),
            (words.two, Meaning::Number(1)),
            (words.hand, Meaning::Hand),
            (words.draws, Meaning::Draws),
            (words.drawn, Meaning::Drawn),
            (words.from, Meaning::From),
            (words.by, Meaning::By),
            (words.wins, Meaning::Wins),
            (words.loses, Meaning::Loses),
            (words.joins, Meaning::Joins),
            (words.counter, Meaning::Counter),
            (words.unit, Meaning::Unit),
        ] {
            words.iter().for_each(|word| vocabulary.learn(word, meaning));
        }
        vocabulary
    }

    /// A later meaning replaces an earlier one.
    pub fn learn(&mut self, word: &str, meaning: Meaning) {
        self.words.resize(self.words.len().max(word.len() + 1), Vec::new());
        self.words[word.len()].insert(0, (word.into(), meaning));
    }

    fn meaning(&self, word: &str) -> Meaning {
        let mut known = self.words.get(word.len()).into_iter().flatten();
        known.find(|(known, _)| known.eq_ignore_ascii_case(word)).map_or(Meaning::Other, |w| w.1)
    }

    /// Appends the line's tokens.
    pub fn tokenize<'a>(&self, line: &'a str, tokens: &mut Vec<Token<'a>>) {
        let line_start = tokens.len();
        let mut rest = line;
        while let Some(letter) = rest.chars().next() {
            if let Some((_, after)) =
                rest.strip_prefix("\x1b[").and_then(|colour| colour.split_once('m'))
            {
                rest = after;
                continue;
            }
            if self.lowercase_cards
                && let Some(cards) = self.lowercase_cards_at(line, line.len() - rest.len())
            {
                tokens.push(Token::Cards(cards));
                rest = &rest[cards.len()..];
                continue;
            }
            let length = word_length(rest);
            let (word, after) = rest.split_at(length.max(letter.len_utf8()));
            rest = after;
            if length > 0 {
                self.add_word(word, tokens, line_start);
            } else if !letter.is_whitespace() {
                tokens.push(Token::Mark(letter));
            }
        }
    }

    /// The cards in lower case at `start`. They may run into the next label, as in "9kplayer". The
    /// `t` of "don't" is not a card.
    fn lowercase_cards_at<'a>(&self, line: &'a str, start: usize) -> Option<&'a str> {
        let (before, text) = line.split_at(start);
        let is_small = |letter| "tjqk".contains(letter);
        let is_card = |&letter: &char| is_small(letter) || letter.is_ascii_digit();
        // A run that is refused is tried again from each digit, so an unbounded one would take
        // quadratic time.
        let (cards, after) = text.split_at(text.chars().take(128).take_while(is_card).count());
        let next = &after[..word_length(after)];
        let ends = !next.starts_with(char::is_lowercase) || self.meaning(next) == Meaning::Player;
        let stem = before.strip_suffix(['\'', '’']).unwrap_or_default();
        (cards.contains(is_small) && ends && !stem.ends_with(char::is_alphabetic)).then_some(cards)
    }

    /// Appends a word, split if it is two run together. If it completes a label, as the "1" of
    /// "Player-1" does, the label replaces its parts.
    fn add_word<'a>(&self, word: &'a str, tokens: &mut Vec<Token<'a>>, line_start: usize) {
        let token = if word.bytes().all(is_card_letter) {
            Token::Cards(word)
        } else {
            Token::Word(word, self.meaning(word))
        };
        // A missing line break joins cards to the next word, as in "9KPlayer".
        let (cards, next) =
            word.split_at(word.bytes().take_while(|&letter| is_card_letter(letter)).count());
        let starts_word =
            next.starts_with(char::is_uppercase) && next.ends_with(char::is_lowercase);
        if token.means(Meaning::Other)
            && !cards.is_empty()
            && (starts_word || self.meaning(next) == Meaning::Player)
        {
            self.add_word(cards, tokens, line_start);
            return self.add_word(next, tokens, line_start);
        }
        let digit = |letter: char| letter.is_ascii_digit();
        if token.means(Meaning::Other)
            && let Some(change) = word.find(|letter| digit(letter) != word.starts_with(digit))
        {
            // "PLAYER1" is two words, and so is "1hand". The bound keeps the recursion shallow.
            if word.len() < 64 {
                self.add_word(&word[..change], tokens, line_start);
                return self.add_word(&word[change..], tokens, line_start);
            }
        }
        let line = &tokens[line_start..];
        let gap = usize::from(matches!(line.last(), Some(Token::Mark('-' | '_' | '#' | '.'))));
        let before = line.len().checked_sub(gap + 1).map(|at| line[at]);
        let player = match (before, token) {
            (Some(Token::Word(_, Meaning::Player)), Token::Cards("1" | "A")) => 0,
            (Some(Token::Word(_, Meaning::Player)), Token::Cards("2") | Token::Word("B", _)) => 1,
            (Some(Token::Word(_, Meaning::Player)), Token::Word(_, Meaning::Number(player)))
            | (Some(Token::Word(_, Meaning::Number(player))), Token::Word(_, Meaning::Player)) => {
                player
            }
            (_, Token::Word(_, Meaning::Name(player))) => return tokens.push(Token::Label(player)),
            (_, Token::Cards(number @ ("1" | "2")))
                if matches!(line, [Token::Word(_, Meaning::Wins), Token::Mark(':')]) =>
            {
                return tokens.push(Token::Label(usize::from(number == "2")));
            }
            _ => return tokens.push(token),
        };
        tokens.truncate(tokens.len() - gap - 1);
        tokens.push(Token::Label(player));
    }
}

/// A word also ends where lower-case letters give way to digits or capitals, as in "hand25K".
fn word_length(text: &str) -> usize {
    let mut small = false;
    let ends = |letter: char| {
        let after_small = std::mem::replace(&mut small, letter.is_lowercase());
        !letter.is_alphanumeric() || (after_small && !small)
    };
    text.find(ends).unwrap_or(text.len())
}
