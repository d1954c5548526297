//! What comparing the submissions adds to marking a class, and how that grows with the class.
//!
//! Each student has one of the Java games in `fixtures/solutions`, right or wrong, with a method of
//! their own added. So nearly everyone is in a flagged pair, which is the most work that there can
//! be. Each game is run only 20 times, so that marking is as cheap as it can be.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::measure::{labcheck, seconds};

const FILE: &str = "Lab05_Q2.java";
const SIZES: [usize; 2] = [300, 3000];

pub fn cost_and_growth(folder: &Path) {
    let [small, large] =
        SIZES.map(|students| measure(&folder.join(students.to_string()), students));
    println!("comparing 3,000 against 300: {:.1} times as long (the target is 15)", large / small);
}

/// Gives the seconds that comparing takes: the median of what it adds to five regrades.
fn measure(folder: &Path, students: usize) -> f64 {
    write_class(&folder.join("class"), students);
    let grade = |options: &[&str]| {
        let words = ["grade", "papaz-kacti", "class", "--out", "out", "--runs", "20"];
        seconds(1, labcheck(&words).args(options).current_dir(folder))
    };
    let marking = grade(&["--no-similarity"]);
    let mut added = [(); 5].map(|()| {
        let with = grade(&[]);
        // This run also removes the pairs' pages, so that each round writes them anew.
        grade(&["--no-similarity"]);
        with - grade(&["--no-similarity"])
    });
    added.sort_by(f64::total_cmp);
    let (comparing, share) = (added[2], added[2] / marking);
    println!(
        "comparing {students} Java programs, against marking them: {comparing:.2} s against \
         {marking:.0} s, {share:.3} times as long (the target is 0.1)"
    );
    comparing
}

fn write_class(class: &Path, students: usize) {
    let inside =
        |folder: &Path| Vec::from_iter(folder.read_dir().unwrap().map(|it| it.unwrap().path()));
    let solutions = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/solutions/papaz-kacti");
    let mut games = Vec::from_iter(inside(&solutions).iter().flat_map(|verdict| inside(verdict)));
    games.sort();
    let games = Vec::from_iter(games.iter().flat_map(|it| fs::read_to_string(it.join(FILE))));
    let mut dice = ChaCha8Rng::seed_from_u64(1);
    for student in 0..students {
        let mut own = format!("class Own{student} {{\n  int own(int a, int b, int c) {{\n");
        for _ in 0..12 {
            let mut pick =
                |all: &'static str| all.chars().nth(dice.next_u32() as usize % all.len()).unwrap();
            let [to, x, first, y, second, digit] =
                ["abc", "abc", "+-*&|", "abc", "+-*^", "123456789"].map(&mut pick);
            writeln!(own, "    {to} = {x} {first} {y} {second} {digit};").unwrap();
        }
        let work = class.join(format!("student{student}"));
        fs::create_dir_all(&work).unwrap();
        fs::write(
            work.join(FILE),
            format!("{}{own}    return a;\n  }}\n}}\n", games[student % games.len()]),
        )
        .unwrap();
    }
}
