use super::*;

fn fizz(i: &Input, from: i64, item: &dyn Fn(i64, &str) -> String, between: &str) -> String {
    let word = |n: i64| {
        ["", "Fizz", "Buzz", "FizzBuzz"][usize::from(n % 3 == 0) + 2 * usize::from(n % 5 == 0)]
    };
    format!("Enter n: ^{}\n", join((from..=i.n(0)).map(|n| item(n, word(n))), between))
}

#[test]
fn a_verdict_for_each_item_must_come_in_order() {
    let usual = |n: i64, word: &str| pick(word.is_empty(), n.to_string(), word.into());
    let lab = lab!(numbers(1, 1, 40), "list verdicts", |i: &Input| {
        let _ = ["Fizz", "Buzz", "FizzBuzz"];
        fizz(i, 1, &usual, "\n")
    });
    lab.right(&|i| fizz(i, 1, &usual, ", ").to_lowercase());
    lab.right(&|i| fizz(i, 1, &|n, word| format!("{n}: {}", usual(n, word)), "\n"));
    lab.right(&|i| fizz(i, 1, &usual, "\n").replace("FizzBuzz", "Fizz Buzz"));
    lab.gets("+-", &|i| fizz(i, 0, &usual, "\n"));
    lab.gets("+-", &|i| fizz(i, 1, &usual, "\n").replace("FizzBuzz", "Fizz"));
    lab.gets("+-", &|i| {
        fizz(
            i,
            1,
            &|n, word| usual(n, pick(word == "Fizz", "Buzz", pick(word == "Buzz", "Fizz", word))),
            "\n",
        )
    });
    lab.gets("-+", &|i| fizz(i, 1, &|n, word| format!("{word}\n{n}"), "\n"));
    let each = |i: &Input, words: [&str; 2]| {
        format!(
            "^^{}\n",
            join(i.list().iter().map(|n| format!("{n} {}", words[n.rem_euclid(2) as usize])), "\n")
        )
    };
    let lab = lab!(counted, "verdicts", |i: &Input| each(i, ["is even", "is odd"]));
    lab.right(&|i| each(i, ["-> EVEN", "-> not even"]));
    lab.gets("-", &|i| each(i, ["is odd", "is even"]));
    lab.gets("?", &|i| each(i, ["çift", "tek"]));
}

fn commands(dice: &mut Dice) -> Vec<String> {
    let step = |dice: &mut Dice| match dice.below(4) {
        0 | 1 => format!("add {}", between(dice, 1, 99)),
        2 => "take".into(),
        _ => "size".into(),
    };
    (0..1 + dice.below(9)).map(|_| step(dice)).chain(["quit".into()]).collect()
}

/// The texts are a prompt, and the replies to add, take, take from nothing, and size.
fn queue(i: &Input, is_stack: bool, [prompt, added, taken, empty, size]: [&str; 5]) -> String {
    let (mut items, mut printed) = (Vec::new(), String::new());
    for line in &i.0 {
        let reply = match line.split_once(' ') {
            Some((_, item)) => {
                items.push(item);
                added.replace("{}", item)
            }
            None if line == "size" => size.replace("{}", &items.len().to_string()),
            None if line == "take" && items.is_empty() => empty.into(),
            None if line == "take" => {
                taken.replace("{}", items.remove(pick(is_stack, items.len() - 1, 0)))
            }
            None => String::new(),
        };
        printed += &format!("{prompt}^{reply}\n");
    }
    printed
}

#[test]
fn a_menus_answers_are_one_result_and_its_refusals_another() {
    let lab = lab!(commands, "answers verdicts", |i: &Input| {
        let _ = ["add", "take", "size", "quit"];
        queue(
            i,
            false,
            [
                "Commands: add, take, size, quit\nCommand: ",
                "Added {}",
                "Next: {}",
                "The queue is empty",
                "Size: {}",
            ],
        )
    });
    lab.right(&|i| queue(i, false, ["", "", "{}", "empty", "{}"]));
    lab.right(&|i| {
        queue(
            i,
            false,
            [
                "1) add 2) take 3) size\n> ",
                "OK, {} is in",
                "Took {} out",
                "Nothing there!",
                "{} waiting",
            ],
        )
    });
    lab.right(&|i| {
        queue(i, false, ["[1] add [2] take [3] size\nChoice: ", "", "{}", "empty", "{}"])
    });
    lab.gets("-+", &|i| queue(i, true, ["> ", "Added {}", "Next: {}", "Empty", "Size: {}"]));
    lab.gets("-+", &|i| queue(i, false, ["> ", "Added {}", "Next: {}", "Empty", ""]));
    lab.gets("+-", &|i| queue(i, false, ["> ", "Added {}", "Next: {}", "", "Size: {}"]));
}

#[test]
fn a_refusal_and_a_summary_that_share_a_word_are_told_apart() {
    let input =
        |dice: &mut Dice| [numbers(dice.below(4), 60, 120)(dice), vec!["-1".into()]].concat();
    let scores = |i: &Input, [prompt, refusal, count, none]: [&str; 4]| {
        let reply = |score: &i64| format!("{prompt}^{}", pick(*score > 100, refusal, ""));
        let valid = i.all().iter().filter(|it| (0..=100).contains(*it)).count();
        i.all().iter().map(reply).collect::<String>()
            + &pick(valid > 0, format!("{count}{valid}\n"), none.into())
    };
    let lab = lab!(input, "number verdict verdicts", |i: &Input| scores(
        i,
        ["Score: ", "Invalid score\n", "Count: ", "No scores entered\n"]
    ));
    lab.right(&|i| {
        scores(i, ["Next score: ", "not a valid score\n", "Number of scores: ", "no scores"])
    });
    lab.right(&|i| {
        scores(i, ["", "Must be from 0 to 100\n", "n = ", "You didn't enter any scores."])
    });
    assert_eq!(
        join(lab.results.results.iter().map(|it| &it.id), " "),
        "count no-scores invalid-score"
    );
    lab.gets("+-+", &|i| scores(i, ["Score: ", "Invalid score\n", "Count: ", ""]));
}

#[test]
fn the_label_that_a_menus_choice_picks_is_no_verdict() {
    let input =
        |dice: &mut Dice| vec![between(dice, 1, 3), between(dice, 0, 20), between(dice, 0, 9)];
    let calculate = |i: &Input, labels: [&str; 4]| match i.n(0) {
        1 => format!("^^^{} {}\n", labels[0], i.n(1) + i.n(2)),
        2 => format!("^^^{} {}\n", labels[1], i.n(1) * i.n(2)),
        _ if i.n(2) == 0 => format!("^^^{}\n", labels[3]),
        _ => format!("^^^{} {:.2}\n", labels[2], i.x(1) / i.x(2)),
    };
    let lab = lab!(input, "number verdict", |i: &Input| calculate(
        i,
        ["Sum:", "Product:", "Quotient:", "Cannot divide by zero"]
    ));
    lab.right(&|i| calculate(i, ["Result:", "Result:", "Result:", "Error!"]));
    lab.right(&|i| {
        calculate(
            i,
            [
                "Addition gives",
                "Multiplication gives",
                "Division gives",
                "Division by 0 is undefined",
            ],
        )
    });
    lab.gets("--", &|i| calculate(i, ["=", "=", "=", "= 0.5"]));
}

#[test]
fn a_program_that_confirms_nothing_goes_to_a_person() {
    let names = |i: &Input, [added, there]: [&str; 2]| {
        let all = i.list();
        let reply =
            |nth: usize| format!("{}\n", pick(all[..nth].contains(&all[nth]), there, added));
        format!("^Add which? ^{}", join((0..all.len()).map(reply), ""))
    };
    let input =
        |dice: &mut Dice| vec!["9".into(), numbers(1 + dice.below(8), 1, 6)(dice).join(" ")];
    let lab = lab!(input, "verdicts", |i: &Input| names(i, ["Added", "It is already there"]));
    lab.gets("?", &|i| names(i, ["", "Already listed"]));
    lab.gets("-", &|i| names(i, ["Added", ""]));
}

#[test]
fn a_menus_item_may_be_worded_as_an_answer_is() {
    for menu in ["1) Add  2) Size  3) Take\n> ", "1. Add, 2. Size, 3. Take\n> "] {
        let lab = lab!(commands, "answers verdicts", |i: &Input| {
            let _ = ["add", "take", "size", "quit"];
            queue(i, false, [menu, "", "Next: {}", "Empty", "Size: {}"])
        });
        lab.gets("-+", &|i| queue(i, true, [menu, "", "Next: {}", "Empty", "Size: {}"]));
    }
}

#[test]
fn an_answer_may_be_given_unasked_if_later_answers_bear_it_out() {
    let till = |i: &Input, after_add: &dyn Fn(i64) -> String| {
        let mut total = 0;
        let reply = |line: &String| match line.split_once(' ') {
            Some((_, price)) => {
                let price = 2 * price.parse::<i64>().unwrap();
                total += price;
                format!("> ^Price: {price}\n{}", after_add(total))
            }
            None if line == "size" => format!("> ^Total: {total}\n"),
            None => "> ^".into(),
        };
        i.0.iter().map(reply).collect::<String>()
    };
    let lab = lab!(commands, "answers", |i: &Input| till(i, &|_| String::new()));
    lab.right(&|i| till(i, &|total| format!("Total: {total}\n")));
    lab.gets("?", &|i| till(i, &|total| format!("Total: {}\n", total + 1)));
    lab.gets("-", &|i| {
        till(i, &|total| format!("Total: {total}\n")).replace("Price: 2", "Price: 3")
    });
}
