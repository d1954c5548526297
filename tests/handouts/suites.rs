//! A JUnit suite that is added to a lab with a driver.

use predicates::str::contains;

use super::docs::example;
use super::{STACK, WAR, changed, check_with, said};
use crate::common::{folder, ids, labcheck_with_tools, named};

const SUITE: &str = "package edu.ics211.h07;
import static org.junit.Assert.*;
import org.junit.jupiter.api.Test;
class GameOfWarTest {
  @Test void testDeal() {
    GameOfWar game = new GameOfWar();
    game.initializeGame(new Deck());
    assertEquals(Rank.KING, game.playerOnesCards().peek().getRank());
  }
  @Test void testOther() { fail(); }
}";

#[test]
#[ignore = "needs junit"]
fn the_named_tests_decide_a_check() {
    let spec = example("GameOfWarTest.java");
    let lab = folder(&[("lab.toml", &spec), ("GameOfWarTest.java", SUITE)]);
    let files = [("Stack.java", STACK), ("GameOfWar.java", WAR)];
    let result = check_with(&["junit"], lab.path(), &files);
    assert_eq!(
        (ids(&result, "failed"), &named(&result, "course-deal")["score"]),
        (vec![], &2.into())
    );
    assert_eq!(named(&check_with(&[], lab.path(), &files), "course-deal")["status"], "pending");

    let war = changed(WAR, "deck.size() > 0", "deck.size() > 2");
    let result = check_with(&["junit"], lab.path(), &[files[0], ("GameOfWar.java", &war)]);
    assert!(
        said(&result, "course-deal").contains("testDeal fails: expected:<KING> but was:<JACK>")
    );
}

#[test]
#[ignore = "needs junit"]
fn a_broken_suite_is_never_a_zero() {
    let spec = example("GameOfWarTest.java");
    let files = [("Stack.java", STACK), ("GameOfWar.java", WAR)];
    let lab = folder(&[
        ("lab.toml", &spec),
        ("GameOfWarTest.java", &changed(SUITE, "assertEquals", "assertEqual")),
    ]);
    assert_eq!(
        named(&check_with(&["junit"], lab.path(), &files), "course-deal")["status"],
        "pending"
    );

    let lab = folder(&[
        ("lab.toml", &changed(&spec, "testDeal", "testDael")),
        ("GameOfWarTest.java", SUITE),
    ]);
    let (work, mut command) = (folder(&files), labcheck_with_tools());
    command.args(["check", "--runs", "1"]).args([lab.path(), work.path()]);
    command.assert().code(2).stderr(contains("did you mean `testDeal`?"));
}
