//! Menus whose data are words, or that give several answers to one command.

use std::collections::BTreeMap;

use super::*;

fn script(steps: impl Fn(&mut Dice) -> String) -> impl Fn(&mut Dice) -> Vec<String> {
    move |dice| (0..1 + dice.below(10)).map(|_| steps(dice)).chain(["quit".into()]).collect()
}

/// The texts are the replies to add, find, delete and a name that is not there, then a row of the
/// list, what stands between its rows, and the empty list.
fn phone_book(i: &Input, deletes: bool, texts: [&str; 7]) -> String {
    let [added, found, deleted, absent, row, between, empty] = texts;
    let mut book = BTreeMap::new();
    let fill = |text: &str, name: &str, number: &str| text.replace('N', name).replace('#', number);
    let reply = |line| match Vec::from_iter(str::split(line, ' '))[..] {
        ["add", name, number] => {
            book.insert(name, number);
            fill(added, name, number)
        }
        ["list"] if book.is_empty() => empty.into(),
        ["list"] => join(book.iter().map(|(name, number)| fill(row, name, number)), between),
        [_, name] if !book.contains_key(name) => fill(absent, name, ""),
        ["find", name] => fill(found, name, book[name]),
        [_, name] => {
            book.retain(|it, _| !deletes || *it != name);
            fill(deleted, name, "")
        }
        _ => String::new(),
    };
    join(i.0.iter().map(String::as_str).map(reply).map(|it| format!("Command: ^{it}\n")), "")
}

#[test]
fn a_name_that_was_just_typed_need_not_be_printed_again() {
    let step = |dice: &mut Dice| {
        let name = ["Ana", "Ben", "Chloe", "Dev"][dice.below(4)];
        match dice.below(5) {
            0 | 1 => format!("add {name} {}", between(dice, 2_000_000, 9_999_999)),
            2 => format!("find {name}"),
            3 => format!("delete {name}"),
            _ => "list".into(),
        }
    };
    let lab = lab!(script(step), "answers verdicts", |i: &Input| phone_book(
        i,
        true,
        ["Added N", "N: #", "Deleted N", "not found", "N: #", "\n", "The book is empty"]
    ));
    let terse = ["ok", "#", "ok", "not found", "N=#", ", ", "empty"];
    let chatty =
        ["N was saved", "Call N on #", "Erased", "Sorry, who is N?", "# (N)", "\n", "no contacts"];
    for texts in [terse, chatty] {
        lab.right(&|i| phone_book(i, true, texts));
    }
    lab.gets("--", &|i| phone_book(i, false, chatty));
    lab.gets("-+", &|i| phone_book(i, true, chatty.map(|it| pick(it == "# (N)", "#", it))));
}

/// The texts are the replies to add, done and a number that is no task, then a row of the list,
/// what stands between its rows, and the empty list.
fn to_do(i: &Input, adds_in_front: bool, texts: [&str; 6]) -> String {
    let [added, done, absent, row, between, empty] = texts;
    let mut tasks = Vec::new();
    let reply = |line| match str::split_once(line, ' ') {
        Some(("add", task)) => {
            tasks.insert(pick(adds_in_front, 0, tasks.len()), task);
            added.replace("{}", task)
        }
        Some((_, nth)) => match nth.parse::<usize>().unwrap() {
            nth if (1..=tasks.len()).contains(&nth) => done.replace("{}", tasks.remove(nth - 1)),
            _ => absent.into(),
        },
        None if line == "quit" => String::new(),
        None if tasks.is_empty() => empty.into(),
        None => {
            let row = |(task, nth): (&&str, usize)| {
                row.replace("{}", task).replace('#', &nth.to_string())
            };
            join(tasks.iter().zip(1..).map(row), between)
        }
    };
    join(i.0.iter().map(String::as_str).map(reply).map(|it| format!("Command: ^{it}\n")), "")
}

#[test]
fn a_label_may_be_a_command_and_a_list_may_be_numbered_again_and_again() {
    let step = |dice: &mut Dice| match dice.below(4) {
        0 | 1 => format!(
            "add {}",
            ["laundry", "buy milk", "read chapter 4", "walk the dog"][dice.below(4)]
        ),
        2 => format!("done {}", dice.below(4)),
        _ => "list".into(),
    };
    let lab = lab!(script(step), "answers verdicts", |i: &Input| to_do(
        i,
        false,
        ["Added: {}", "Done: {}", "No such task", "#. {}", "\n", "Nothing to do"]
    ));
    let terse = ["added", "removed {}", "bad number", "#: {}", "; ", "no tasks"];
    let boxed = ["New: {}", "Completed -> {}", "That task dosent exist", "* {}", "\n", "(empty)"];
    for texts in [terse, boxed] {
        lab.right(&|i| to_do(i, false, texts));
    }
    lab.gets("-+", &|i| to_do(i, true, boxed));
    let from_zero = |text: String| {
        (1..=9).fold(text, |it, n| it.replace(&format!("[{n}]"), &format!("[{}]", n - 1)))
    };
    lab.gets("?+", &|i| {
        from_zero(to_do(i, false, boxed.map(|it| pick(it == "* {}", "[#] {}", it))))
    });
}

/// The texts are the replies to a mark, a mark over 100, stats, stats of no marks, and count.
fn gradebook(i: &Input, [added, invalid, stats, none, count]: [&str; 5]) -> String {
    let mut marks = Vec::new();
    let reply = |line: &String| match (line.parse::<i64>(), sorted(marks.clone())) {
        (Ok(101..), _) => invalid.into(),
        (Ok(mark), _) => {
            marks.push(mark);
            added.into()
        }
        (_, all) if line == "count" => count.replace("{}", &all.len().to_string()),
        _ if line == "quit" => String::new(),
        (_, all) if all.is_empty() => none.into(),
        (_, all) => {
            stats.replace('<', &all[0].to_string()).replace('>', &all[all.len() - 1].to_string())
        }
    };
    join(i.0.iter().map(reply).map(|it| format!("Command: ^{it}\n")), "")
}

#[test]
fn the_answers_to_one_command_may_come_in_any_order_and_a_reply_is_known_by_its_tone() {
    let step = |dice: &mut Dice| match dice.below(4) {
        0 | 1 => between(dice, 40, 120),
        nth => pick(nth == 2, "stats", "count").into(),
    };
    let lab = lab!(script(step), "answers answers verdicts", |i: &Input| gradebook(
        i,
        ["Mark added", "Invalid mark", "Minimum: <\nMaximum: >", "No marks yet", "Count: {}"]
    ));
    let marks = |texts: [&'static str; 5]| {
        sorted(lab.mark(&|i| gradebook(i, texts), true).0.chars().collect())
    };
    let stats = "Best >, worst <";
    for [added, invalid, none] in [
        ["Recorded", "It must be from 0 to 100", "no data"],
        ["Saved", "Thats not a vaild mark", "You havent enterd any marks"],
    ] {
        lab.right(&|i| gradebook(i, [added, invalid, stats, none, "{} so far"]));
    }
    let swapped = ["Saved", "Invalid", "Best <, worst >", "No marks", "{} so far"];
    assert_eq!(marks(swapped), ['+', '+', '-']);
    assert_eq!(marks(["Saved", "No marks", stats, "Invalid mark", "{} so far"]), ['+', '+', '-']);
    assert_eq!(marks(["Saved", "Big mark added", stats, "No marks", "{} so far"]), ['+', '+', '?']);
}
