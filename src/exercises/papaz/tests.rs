use proptest::prelude::*;

use super::cards::KING;
use super::reference::{fair_draw, play};
use crate::exercises::{referee, testing};
use crate::judge::exchange::Recording;
use crate::judge::{Dice, Trial};
use crate::lab::Lab;

const RULES: [&str; 7] = ["deal", "deck", "draws", "game-over", "pairs", "turns", "winner"];

fn game(seed: u64) -> String {
    let mut game = String::new();
    play(&mut Dice::new(seed), fair_draw, &mut game);
    game
}

/// The checks that the referee passes, sorted, and its faults.
fn judged(game: &str) -> (Vec<String>, Vec<String>) {
    static LAB: std::sync::LazyLock<Lab> =
        std::sync::LazyLock::new(|| Lab::open("papaz-kacti").unwrap());
    let mut referee = referee("papaz-kacti", &LAB.spec.referee.as_ref().unwrap().settings).unwrap();
    let (_, mut said) =
        testing::refereed(&mut *referee, &mut Recording(game.into()), &Trial::default());
    said.passed.sort();
    (
        said.passed,
        said.faults.iter().map(|fault| format!("{}: {}", fault.check, fault.message)).collect(),
    )
}

/// The places of the game's cards: in the deck, in the hands and in the draws.
fn card_places(game: &str) -> Vec<usize> {
    let cards = regex_lite::Regex::new(r"(?::\n|: )([1-9TJQK]+)\b").unwrap();
    cards.captures_iter(game).flat_map(|found| found.get(1).unwrap().range()).collect()
}

fn reworded(game: &str, replacements: &[(&str, &str)]) -> String {
    let replace = |game: String, (from, to): &(&str, &str)| {
        regex_lite::Regex::new(from).unwrap().replace_all(&game, *to).into_owned()
    };
    replacements.iter().fold(game.into(), replace)
}

const WORDINGS: [&[(&str, &str)]; 20] = [
    &[(r"Player-\d hand: ?", "")],
    &[(r"Player-1 hand: ?(\w*)\n\t?Player-2 hand: ?", "$1 | ")],
    &[(r"Player-1 hand: ?(\w*)\n\t?Player-2 hand: ?(\w*)", "[$1] [$2]")],
    &[(" hand:", " ->"), (r"Player-(\d) Wins!", "Winner: $1")],
    &[("Player-1", "Player A"), ("Player-2", "Player B")],
    &[(r"\n\t?(Player-2 hand)", "$1")],
    &[(r"(hand:.*)", "$1 size: 12")],
    &[(r"(Player-\d) hand: (\w+)", "\x1b[32m$1\x1b[0m hand: \x1b[1m$2\x1b[0m")],
    &[("Player-", "PLAYER"), ("hand", "HAND")],
    &[
        (r"Player-(\d) hand:", "P$1 ="),
        (r"Player-(\d) is drawing.*", ""),
        (r"Player-(\d) Wins!", "The winner is P$1."),
    ],
    &[(r"(?m)\n\t?(Player-2 hand)", " | $1")],
    &[("Start Drawing...", "--- Round 7 ---"), ("Pairs are removed:", "2 pairs go")],
    &[(r"hand: (\w+)", "hand: [$1]")],
    &[(r"(?m)hand: (\w+)$", "hand:\n$1")],
    &[("Player-1", "Ayse"), ("Player-2", "Mehmet")],
    &[(r"Player-(\d) hand", "Hand of player $1")],
    &[(
        r"Player-(\d) is drawing the card: (.) from Player-(\d)",
        "The $2 was drawn from Player $3 by Player $1",
    )],
    &[(r"(?m)^\tPlayer.*\n", ""), (r"Player-1 Wins!", "Player-2 loses, Player-1 wins")],
    &[
        (r"Player-(\d) hand: (\w+)", "Player $1's cards (some of 51): $2"),
        (r"Player-(\d) hand:", "Player $1's cards (some of 51):"),
    ],
    &[(r"(?m)^(Player-\d hand): (\w{25,26})$", "$2")],
];

proptest! {
    #![proptest_config(testing::seeded(150))]

    #[test]
    fn exactly_one_odd_king_remains(seed: u64) {
        let hands = play(&mut Dice::new(seed), fair_draw, &mut String::new());
        prop_assert_eq!(hands.concat(), [KING]);
    }

    #[test]
    fn a_game_is_accepted_and_is_rejected_with_any_one_card_changed(seed: u64, place: prop::sample::Index, card in "[1-9TJQK]") {
        let mut game = game(seed);
        prop_assert_eq!(judged(&game), (RULES.map(String::from).to_vec(), vec![]));
        let at = *place.get(&card_places(&game));
        prop_assume!(game[at..=at] != card);
        game.replace_range(at..=at, &card);
        prop_assert!(!judged(&game).1.is_empty(), "{}", game);
    }

    #[test]
    fn a_game_is_followed_in_other_words(seed: u64, wording in prop::sample::select(&WORDINGS[..])) {
        let game = reworded(&game(seed), wording);
        prop_assert_eq!(judged(&game), (RULES.map(String::from).to_vec(), vec![]), "{}", game);
    }

    #[test]
    fn a_game_is_followed_in_small_letters(seed: u64, wording in prop::sample::select(&WORDINGS[..])) {
        let game = reworded(&game(seed), wording).replace("...", ", don't look").to_lowercase();
        prop_assert_eq!(judged(&game), (RULES.map(String::from).to_vec(), vec![]), "{}", game);
    }

    #[test]
    fn no_output_upsets_the_reader(lines in prop::collection::vec("(Player-[12]|hand|[:(\\[,]| |[1-9TJQK]{1,30}|wins|draws|from|é){0,7}", 0..30)) {
        prop_assert!(!judged(&lines.join("\n")).1.is_empty());
    }
}

#[test]
fn hands_that_change_owners_as_the_first_pairs_go_are_no_draw_of_the_king() {
    for seed in 0..40 {
        let game = game(seed);
        let (deal, rest) = game.split_at(game.find("Pairs are removed").unwrap());
        let hands = r"Player-1 hand: ?(\w*)\n\t?Player-2 hand: ?(\w*)";
        let others = [("Player-1", "P0"), ("Player-2", "Player-1"), ("P0", "Player-2")];
        let rest =
            reworded(&reworded(rest, &[(hands, "Player-2 hand: $2\nPlayer-1 hand: $1")]), &others);
        let faults = judged(&format!("{deal}{rest}")).1;
        assert_eq!(faults, ["draws: each player now has the other's hand"], "{deal}{rest}");
    }
}

#[test]
fn another_game_or_a_leap_to_the_end_keeps_no_rule_of_play() {
    let end = "Player-1 hand:\nPlayer-2 hand: K\nPlayer-1 Wins!\n";
    assert_eq!(judged(&format!("Player-1 hand: 12\nPlayer-2 hand: 12K\n{end}")).0, [""; 0]);
    let game = game(1);
    let deal = &game[..game.find("Pairs are removed").unwrap()];
    assert_eq!(judged(&format!("{deal}{end}")).0, ["deal", "deck"]);
}
