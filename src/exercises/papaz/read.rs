//! Turns a transcript into the events of a game, in whatever wording it has.

use super::cards::{self, Card, KING};
use super::mentions::{Mention, TokenLine, is_cards, mentions};
use super::tokens::{Meaning, Token, Vocabulary};
use crate::judge::Line;

#[derive(Default)]
pub struct Game {
    /// The deck, if it is shown before the deal. It and each event come with their line number.
    pub deck: Option<(usize, Vec<Card>)>,
    /// The deal comes first. Without one there are no events.
    pub events: Vec<(usize, Event)>,
}

pub enum Event {
    Show(Show),
    Claim(Claim),
    Win(usize),
}

/// One hand or both, each in the order shown.
pub struct Show {
    pub hands: [Option<Vec<Card>>; 2],
    /// False for text that might not be hands at all. Such text counts if it fits the game, and is
    /// otherwise ignored.
    pub certain: bool,
}

/// What the text says of a draw.
pub struct Claim {
    pub taker: Option<usize>,
    pub giver: Option<usize>,
    /// The candidates for the drawn card. Empty if the text names none.
    pub cards: Vec<Card>,
    /// A digit after a colon is a card. Elsewhere it could be a position.
    after_colon: bool,
}

/// Hands that are shown together, as indices of mentions: player one's and then player two's, or a
/// single one.
struct Group(usize, Option<usize>);

/// Two hands that hold this many cards between them are known for the deal by their size alone.
const MIN_DEALT_CARDS: usize = 30;

pub fn read(lines: &[Line], vocabulary: &Vocabulary) -> Game {
    let mut tokens = Vec::with_capacity(lines.len() * 6);
    let mut ends = vec![0];
    for line in lines {
        vocabulary.tokenize(&line.text, &mut tokens);
        ends.push(tokens.len());
    }
    // Every game shows a King, so output with no capital `K` has its cards in lower case.
    // In any other output, a lone "q" or "2k" is only text.
    let has_king = |token: &Token| matches!(token, Token::Cards(word) if word.contains('K'));
    if !vocabulary.lowercase_cards && !tokens.iter().any(has_king) {
        let mut wider = vocabulary.clone();
        wider.lowercase_cards = true;
        return read(lines, &wider);
    }
    let token_lines = lines.iter().zip(ends.windows(2));
    let token_lines: Vec<TokenLine> = token_lines
        .map(|(line, span)| TokenLine { number: line.number, tokens: &tokens[span[0]..span[1]] })
        .collect();
    let mentions = mentions(&token_lines);
    match learn_labels(&token_lines, &mentions, vocabulary) {
        Some(wider) => read(lines, &wider),
        None => events(&token_lines, &mentions),
    }
}

/// Where the dealt hands have labels that are not the lab's, such as two names or "Hand 1" and
/// "Hand 2", the one word in which their lines differ is the label.
fn learn_labels(
    lines: &[TokenLine],
    mentions: &[Mention],
    known: &Vocabulary,
) -> Option<Vocabulary> {
    let mut dealt = mentions.iter().filter(|mention| (15..40).contains(&mention.cards.len()));
    let [one, two] = [dealt.next()?, dealt.next()?].map(|mention| {
        let tokens = &lines[mention.line].tokens[..mention.tokens.start];
        if mention.player.is_none() { tokens } else { &[] }
    });
    let at = one.iter().zip(two).position(|(one, two)| one != two)?;
    let mut wider = known.clone();
    match (at.checked_sub(1).map(|before| one[before]), one[at], two[at]) {
        (Some(Token::Word(word, meaning)), Token::Cards("1"), Token::Cards("2"))
            if meaning != Meaning::Player =>
        {
            wider.learn(word, Meaning::Player);
        }
        (_, Token::Word(one, _), Token::Word(two, _)) if !one.eq_ignore_ascii_case(two) => {
            wider.learn(one, Meaning::Name(0));
            wider.learn(two, Meaning::Name(1));
        }
        _ => return None,
    }
    Some(wider)
}

/// Pairs each mention with a near one that shows the other hand in the same words.
fn group(lines: &[TokenLine], mentions: &[Mention]) -> Vec<Group> {
    let draws = |tokens: &[Token]| tokens.iter().any(|token| token.means(Meaning::Draws));
    let mut taken = vec![false; mentions.len()];
    let mut groups = Vec::with_capacity(mentions.len());
    for (index, mention) in mentions.iter().enumerate() {
        if taken[index] {
            continue;
        }
        let alike = |other: &Mention| {
            let shows =
                |hand: &Mention| hand.says_hand && (hand.has_colon || !hand.cards.is_empty());
            other.phrase == mention.phrase
                || (shows(mention) && shows(other) && other.player != mention.player)
        };
        let mut later = (index + 1..mentions.len().min(index + 4)).filter(|&at| !taken[at]);
        let same_words = later.clone().find(|&at| mentions[at].phrase == mention.phrase);
        let partner = same_words.filter(|&at| mentions[at].player != mention.player);
        let partner = partner.or_else(|| later.find(|&at| alike(&mentions[at]))).filter(|&at| {
            let other = &mentions[at];
            let between = lines.get(mention.line + 1..other.line).unwrap_or_default();
            match mention.player {
                Some(_) => {
                    other.player != mention.player
                        && between.len() <= 2
                        && !between.iter().any(|line| draws(line.tokens))
                }
                None => between.is_empty() && mention.cards.len().max(other.cards.len()) < 40,
            }
        });
        partner.inspect(|&at| taken[at] = true);
        groups.push(match partner {
            Some(at) if mention.player == Some(1) => Group(at, Some(index)),
            _ => Group(index, partner),
        });
    }
    groups
}

fn events(lines: &[TokenLine], mentions: &[Mention]) -> Game {
    let groups = group(lines, mentions);
    let size = |group: &Group| {
        group.1.map_or(0, |two| mentions[group.0].cards.len() + mentions[two].cards.len())
    };
    // Hands may be shown as they grow, so the deal is the first group of the largest size.
    let largest = groups.iter().take(150).map(size).max().unwrap_or(0).min(51);
    let is_deal = |group: &Group| match largest {
        MIN_DEALT_CARDS.. => size(group) >= largest,
        _ => size(group) > 0 && mentions[group.0].says_hand,
    };
    let deal = groups.iter().position(is_deal);
    let before_deal = deal.map_or(mentions.len(), |deal| groups[deal].0);
    let deck = mentions[..before_deal].iter().find(|mention| mention.cards.len() >= 40);
    let deck = deck.map(|deck| (lines[deck.line].number, deck.cards.clone()));
    let Some(deal) = deal else { return Game { deck, events: Vec::new() } };

    // A mention is known to be a hand if it is worded like the deal, or like the first labelled
    // pair of hands that holds a King.
    let dealt = &mentions[groups[deal].0];
    let has_king = |group: &&Group| {
        let holds = |at: usize| mentions[at].player.is_some() && mentions[at].cards.contains(&KING);
        group.1.is_some_and(|two| holds(group.0) || holds(two))
    };
    let labelled = groups[deal..].iter().find(has_king).map(|group| mentions[group.0].phrase);
    let known = |mention: &Mention| match mention.player {
        Some(_) => mention.phrase == dealt.phrase || Some(mention.phrase) == labelled,
        None => dealt.player.is_none() && mention.alone,
    };

    let mut placed = Vec::with_capacity(groups.len() * 2);
    let mut in_show = vec![false; mentions.len()];
    for (index, Group(one, two)) in groups.iter().enumerate().skip(deal) {
        let (first, second) = (&mentions[*one], two.map(|two| &mentions[two]));
        let cards = || Some(first.cards.clone());
        let mut show = |hands, certain| {
            let place = (first.line, first.tokens.start);
            placed.push((place, Event::Show(Show { hands, certain })));
        };
        let certain = match (second, first.player) {
            (Some(second), _) => {
                let counts = first.numeric && second.numeric;
                let certain = index == deal || known(first) || (first.says_hand && !counts);
                show([cards(), Some(second.cards.clone())], certain);
                certain
            }
            (None, Some(player)) if first.has_colon || !first.cards.is_empty() => {
                let mut hands = [None, None];
                hands[player] = cards();
                // A draw's own line often names a player before a colon or a card.
                let only_label = first.tokens == (0..lines[first.line].tokens.len());
                if first.says_hand || known(first) {
                    show(hands, known(first) && first.has_colon && only_label);
                }
                known(first) && only_label
            }
            // With no labels, an empty hand is a blank line, which could be either player's.
            (None, None) if known(first) => {
                show([cards(), Some(Vec::new())], false);
                show([Some(Vec::new()), cards()], false);
                false
            }
            (None, _) => false,
        };
        [Some(*one), *two].into_iter().flatten().for_each(|at| in_show[at] = certain);
    }

    let mut shown = mentions.iter().zip(in_show).filter(|(_, shown)| *shown).peekable();
    for (index, line) in lines.iter().enumerate().skip(dealt.line + 1) {
        // What is said before a line's hands may be a claim; the hands themselves are not.
        while shown.next_if(|(mention, _)| mention.line < index).is_some() {}
        let hands = shown.peek().filter(|(mention, _)| mention.line == index);
        let said = &line.tokens[..hands.map_or(line.tokens.len(), |(hand, _)| hand.tokens.start)];
        placed.extend(claim(said).map(|claim| ((index, 0), Event::Claim(claim))));
        let next = lines.get(index + 1).map_or(&[][..], |next| next.tokens);
        let end = line.tokens.len();
        placed.extend(winners(line.tokens, next).map(|player| ((index, end), Event::Win(player))));
    }
    placed.sort_by_key(|(place, _)| *place);

    // A digit in a claim may be a position in the hand. It is taken for a card only after a colon,
    // or if some claim names T, J, Q or K, which shows that this program names cards.
    let names_letters = placed.iter().any(|(_, event)| {
        matches!(event, Event::Claim(claim) if claim.cards.iter().any(|&card| card >= 9))
    });
    let events = placed.into_iter().map(|((line, _), mut event)| {
        if let Event::Claim(claim) = &mut event
            && !(names_letters || claim.after_colon)
        {
            claim.cards.clear();
        }
        (lines[line].number, event)
    });
    Game { deck, events: events.collect() }
}

fn label(token: &Token) -> Option<usize> {
    if let Token::Label(player) = token { Some(*player) } else { None }
}

fn claim(tokens: &[Token]) -> Option<Claim> {
    let verb = tokens.iter().position(|t| t.means(Meaning::Draws) || t.means(Meaning::Drawn))?;
    let after = |meaning| {
        let word = tokens.iter().position(|token| token.means(meaning))?;
        tokens[word + 1..].iter().take(4).find_map(label)
    };
    let subject = tokens[..verb].iter().rev().find_map(label);
    let taker = after(Meaning::By).or(subject.filter(|_| tokens[verb].means(Meaning::Draws)));
    let mut claim =
        Claim { taker, giver: after(Meaning::From), cards: Vec::new(), after_colon: false };
    let names_players = claim.taker.or(claim.giver).is_some();
    // "Draw 3" alone is a counter.
    if names_players || tokens.iter().any(|token| token.means(Meaning::Unit)) {
        for at in (verb..tokens.len()).filter(|&at| is_cards(tokens, at)) {
            let colon = tokens[at - 1] == Token::Mark(':');
            let Token::Cards(word) = tokens[at] else { continue };
            if cards::spelled(word).count() == 1 {
                claim.cards.extend(cards::spelled(word));
                claim.after_colon |= colon;
            }
        }
    }
    (names_players || !claim.cards.is_empty()).then_some(claim)
}

/// The winner that each clause names, so that "P1 loses, P2 wins" names P2 twice.
fn winners<'a>(tokens: &'a [Token], next_line: &'a [Token]) -> impl Iterator<Item = usize> {
    let parts = |token: &Token| {
        matches!(token, Token::Mark(',' | '.' | '!' | ';' | '|' | '('))
            || token.means(Meaning::Joins)
    };
    let ends_game = |token: &Token| token.means(Meaning::Wins) || token.means(Meaning::Loses);
    tokens.split(parts).flat_map(move |clause| {
        let words = clause.iter().enumerate().filter(move |(_, token)| ends_game(token));
        words.filter_map(move |(at, word)| {
            let before = clause[..at].iter().rev().find_map(label);
            let after = clause[at..].iter().find_map(label);
            // In "Winner: P1 Loser: P2" each label follows its word.
            let heads = matches!(clause.get(at + 1), Some(Token::Mark(':' | '=')))
                && clause.get(at + 2).and_then(label).is_some();
            let below = || match (tokens.iter().find_map(label), next_line) {
                (
                    None,
                    [Token::Label(player)] | [Token::Label(player), Token::Mark('!' | '.'), ..],
                ) => Some(*player),
                _ => None,
            };
            // "P1 has no cards and wins" has its subject in an earlier clause.
            let only = || {
                let mut labels = tokens.iter().filter_map(label);
                labels.next().filter(|first| labels.all(|other| other == *first))
            };
            let player =
                if heads { after } else { before.or(after) }.or_else(only).or_else(below)?;
            Some(if word.means(Meaning::Wins) { player } else { 1 - player })
        })
    })
}
