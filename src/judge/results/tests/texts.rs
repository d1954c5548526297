use super::*;

fn word(dice: &mut Dice) -> String {
    (0..3 + dice.below(5)).map(|_| char::from(b'a' + dice.below(26) as u8)).collect()
}

fn sentence(dice: &mut Dice) -> Vec<String> {
    let words = ["the", "cat", "is", "on", "a", "mat", "we", "like", "green", "tea", "today"];
    vec![join((0..2 + dice.below(5)).map(|_| dice.pick(&words)), " ")]
}

fn backwards(text: &str) -> String {
    text.chars().rev().collect()
}

#[test]
fn a_text_is_found_by_its_letters() {
    let one = |dice: &mut Dice| vec![word(dice)];
    let lab = lab!(one, "text", |i: &Input| format!("Word: ^Backwards: {}\n", backwards(&i.0[0])));
    lab.right(&|i| format!("^{}", backwards(&i.0[0])));
    lab.right(&|i| {
        format!("Enter a word: ^\"{}\" reversed is \"{}\".\nBye", i.0[0], backwards(&i.0[0]))
    });
    lab.right(&|i| format!("^{} -> {}", i.0[0], backwards(&i.0[0])));
    lab.right(&|i| format!("^{} {}", i.0[0], backwards(&i.0[0])));
    lab.right(&|i| format!("^{}", join(backwards(&i.0[0]).chars(), " ")));
    lab.gets("-", &|i| format!("^Backwards: {}", i.0[0]));
    lab.gets("-", &|i| format!("^Backwards: {}", &backwards(&i.0[0])[1..]));
    lab.gets("-", &|i| {
        format!("^{}", join((1..=i.0[0].len()).map(|n| backwards(&i.0[0][..n])), "\n"))
    });
}

#[test]
fn a_sentence_may_share_words_with_the_wording() {
    let turned = |i: &Input| join(i.0[0].split(' ').rev(), " ");
    let count = |i: &Input| i.0[0].split(' ').count();
    let lab = lab!(sentence, "text number", |i: &Input| format!(
        "Sentence: ^Reversed: {}\nWords: {}\n",
        turned(i),
        count(i)
    ));
    lab.right(&|i| {
        format!(
            "Enter a sentence: ^The reversed sentence is {}\nIt has {} words",
            turned(i),
            count(i)
        )
    });
    lab.right(&|i| format!("^You typed: {}\n{} words\n{}", i.0[0], count(i), turned(i)));
    lab.gets("-+", &|i| {
        format!("^The reversed sentence is {}\nIt has {} words", backwards(&i.0[0]), count(i))
    });
    lab.gets("-+", &|i| format!("^The reversed sentence is {}\nIt has {} words", i.0[0], count(i)));
    let lab =
        lab!(sentence, "text", |i: &Input| format!("^The reversed sentence is: {}\n", turned(i)));
    lab.right(&|i| format!("^Result: {}", turned(i)));
    lab.right(&|i| format!("^Here it is on the mat \"{}\".", turned(i)));
    lab.gets("-", &|i| format!("^Result: {}", i.0[0]));
    let longest = |i: &Input| i.0[0].split(' ').max_by_key(|it| it.len()).unwrap().to_string();
    let lab = lab!(sentence, "text", |i: &Input| format!("^Longest word: {}\n", longest(i)));
    lab.right(&|i| format!("^In \"{}\" the longest is \"{}\"", i.0[0], longest(i)));
    lab.gets("-", &|i| format!("^{}", i.0[0]));
    lab.gets("-", &|i| format!("^Longest: {}", i.0[0].split(' ').next().unwrap()));
}

#[test]
fn case_and_punctuation_count_where_the_task_is_about_them() {
    let lab = lab!(sentence, "text", |i: &Input| format!("^Loud: {}\n", i.0[0].to_uppercase()));
    lab.right(&|i| format!("^{} becomes {}", i.0[0], i.0[0].to_uppercase()));
    lab.gets("-", &|i| format!("^Loud: {}", i.0[0]));
    let lab = lab!(sentence, "text", |i: &Input| format!("^Slug: {}\n", i.0[0].replace(' ', "-")));
    lab.right(&|i| format!("^Here you are: {}", i.0[0].replace(' ', "-")));
    lab.gets("-", &|i| format!("^Slug: {}", i.0[0].replace(' ', "_")));
    let names = |dice: &mut Dice| vec![word(dice), word(dice)];
    let lab = lab!(names, "text text", |i: &Input| format!(
        "^^Upper: {}\nReversed: {}\n",
        i.0[0].to_uppercase(),
        backwards(&i.0[1])
    ));
    lab.gets("--", &|i| {
        format!("^^Reversed: {}\nUpper: {}", i.0[0].to_uppercase(), backwards(&i.0[1]))
    });
}

#[test]
fn a_name_that_is_only_said_back_is_no_result() {
    let person = |dice: &mut Dice| vec![word(dice), between(dice, 1, 90)];
    let lab = lab!(person, "number verdict", |i: &Input| {
        format!(
            "Name: ^Age: ^Hello {}, next year you are {}.\n{} is {}\n",
            i.0[0],
            i.n(0) + 1,
            i.0[0],
            pick(i.n(0) < 18, "a child", "an adult")
        )
    });
    lab.right(&|i| format!("^^{} ({})", i.n(0) + 1, pick(i.n(0) < 18, "child", "adult")));
    lab.right(&|i| {
        format!(
            "^How old is {}? ^{}'s next age is {}, {}",
            i.0[0],
            i.0[0].to_uppercase(),
            i.n(0) + 1,
            pick(i.n(0) < 18, "child", "adult")
        )
    });
    lab.gets("+-", &|i| format!("^^{} will be {}", i.0[0], i.n(0) + 1));
}

#[test]
fn numerals_and_codes_are_texts() {
    let lab =
        lab!(numbers(1, 0, 4000), "text", |i: &Input| format!("^Hexadecimal: {:X}\n", i.n(0)));
    lab.right(&|i| format!("^{} is {:#x}", i.n(0), i.n(0)));
    lab.gets("-", &|i| format!("^{}", backwards(&format!("{:X}", i.n(0)))));
    let roman = |n: i64, four| {
        "X".repeat(n as usize / 10)
            + ["", "I", "II", "III", four, "V", "VI", "VII", "VIII", "IX"][n as usize % 10]
    };
    let lab = lab!(numbers(1, 1, 39), "text", |i: &Input| {
        let _ = ["X", "IX", "V", "IV", "I"];
        format!("^Roman: {}\n", roman(i.n(0), "IV"))
    });
    lab.right(&|i| format!("^{} = {}", i.n(0), roman(i.n(0), "IV")));
    lab.gets("-", &|i| format!("^{}", roman(i.n(0), "IIII")));
    let lab = lab!(numbers(1, 33, 96), "text", |i: &Input| format!(
        "^The character is {}\n",
        i.n(0) as u8 as char
    ));
    lab.right(&|i| format!("^Code {} stands for '{}'.", i.n(0), i.n(0) as u8 as char));
    lab.gets("-", &|i| format!("^Character: {}", i.n(0).max(40) as u8 as char));
    let lab = lab!(numbers(1, 1, 999), "number", |i: &Input| format!("^{}\n", backwards(&i.0[0])));
    lab.gets("?", &|i| format!("^{}", backwards(&i.0[0]).trim_start_matches('0')));
    let lab = lab!(numbers(1, 0, 255), "number", |i: &Input| format!("^Bits: {:08b}\n", i.n(0)));
    lab.right(&|i| format!("^{}", join(format!("{:08b}", i.n(0)).chars(), " ")));
    lab.gets("-", &|i| format!("^{}", backwards(&format!("{:08b}", i.n(0)))));
}

#[test]
fn a_list_of_words_is_a_list() {
    let words = |dice: &mut Dice| (0..2 + dice.below(5)).map(|_| word(dice)).collect::<Vec<_>>();
    let reads = |i: &Input| "^".repeat(i.0.len());
    let lab = lab!(words, "text", |i: &Input| format!(
        "{}In order:\n{}\n",
        reads(i),
        join(sorted(i.0.clone()), "\n")
    ));
    lab.right(&|i| format!("{}{:?}", reads(i), sorted(i.0.clone())));
    lab.right(&|i| {
        format!(
            "{}{}",
            reads(i),
            join(sorted(i.0.clone()).iter().zip(1..).map(|(it, nth)| format!("{nth}. {it}")), "\n")
        )
    });
    lab.gets("-", &|i| format!("{}{:?}", reads(i), i.0));
}
