//! Points a student's classes at labcheck's stand-ins. No instruction changes its length, so
//! line numbers, jumps and stack maps stay as javac wrote them.

use super::class_file::{ClassFile, Constant};

const PINS: &str = "labcheck/Pins";
const DATES: &str = "labcheck/Dates";
const THREAD: &str = "java/lang/Thread";

/// The class, name and descriptor of each static method that `Pins` has under the same name.
const STATIC_METHODS: [[&str; 3]; 12] = [
    ["java/lang/Math", "random", "()D"],
    ["java/lang/StrictMath", "random", "()D"],
    ["java/util/Collections", "shuffle", "(Ljava/util/List;)V"],
    ["java/util/UUID", "randomUUID", "()Ljava/util/UUID;"],
    ["java/lang/System", "currentTimeMillis", "()J"],
    ["java/lang/System", "nanoTime", "()J"],
    ["java/lang/System", "exit", "(I)V"],
    ["java/lang/System", "getenv", "(Ljava/lang/String;)Ljava/lang/String;"],
    ["java/lang/System", "console", "()Llabcheck/Console;"],
    [THREAD, "sleep", "(J)V"],
    [THREAD, "sleep", "(JI)V"],
    [THREAD, "sleep", "(Ljava/time/Duration;)V"],
];

/// The same for instance methods. Each one's stand-in in `Pins` takes the object first.
const VIRTUAL_METHODS: [[&str; 3]; 3] = [
    ["java/lang/Runtime", "exit", "(I)V"],
    ["java/lang/Runtime", "halt", "(I)V"],
    ["java/util/concurrent/TimeUnit", "sleep", "(J)V"],
];

/// A class, the subclass that is made in its place, and the constructors that the subclass has.
const SUBCLASSED: [(&str, &str, &[&str]); 3] = [
    ("java/util/GregorianCalendar", "labcheck/PinnedCalendar", &["()V", "(III)V"]),
    ("java/util/Random", "labcheck/PinnedRandom", &["()V", "(J)V"]),
    ("java/util/Date", "labcheck/PinnedDate", &["()V", "(J)V", "(III)V"]),
];

/// These cannot be extended, and no common method of the library takes one, so they are renamed.
const RENAMED: [(&str, &str); 4] = [
    ("java/lang/IO", "labcheck/IO"),
    ("java/util/concurrent/ThreadLocalRandom", "labcheck/LocalRandom"),
    ("java/io/Console", "labcheck/Console"),
    (SECURE_RANDOM, "labcheck/LocalRandom"),
];
const SECURE_RANDOM: &str = "java/security/SecureRandom";

/// Those of `SecureRandom`'s methods that the stand-in has, besides each `next`.
const SECURE_RANDOM_METHODS: [&str; 8] = [
    "<init>",
    "getInstance",
    "getInstanceStrong",
    "setSeed",
    "generateSeed",
    "ints",
    "longs",
    "doubles",
];

pub fn pin(classes: &mut [ClassFile]) -> Option<()> {
    // Cryptography needs the real `SecureRandom`. Such a program is reported as one that cannot be
    // replayed.
    let needs_real = |[owner, name, descriptor]: [&str; 3]| match owner {
        SECURE_RANDOM => !name.starts_with("next") && !SECURE_RANDOM_METHODS.contains(&name),
        _ => owner.starts_with("java") && descriptor.contains(SECURE_RANDOM),
    };
    let keeps_secure =
        classes.iter().any(|class| class.members_used().any(|(_, member)| needs_real(member)));
    let threads = inheriting_sleep(classes);
    for class in classes {
        for (from, to) in
            RENAMED.into_iter().filter(|(from, _)| !(keeps_secure && *from == SECURE_RANDOM))
        {
            rename(class, from, to);
        }
        redirect_calls(class, &threads)?;
        for (library, ours, constructors) in SUBCLASSED {
            subclass(class, library, ours, constructors)?;
        }
    }
    Some(())
}

/// The program's subclasses of `Thread`. In them a bare `sleep` is compiled as their own method.
fn inheriting_sleep(classes: &[ClassFile]) -> Vec<String> {
    let sleeps = STATIC_METHODS.iter().filter(|[owner, ..]| *owner == THREAD);
    let inherits =
        |class: &&ClassFile| !sleeps.clone().any(|[_, name, it]| class.declares(name, it));
    let mut threads = vec![THREAD.to_string()];
    for parent in 0.. {
        let Some(parent) = threads.get(parent).cloned() else { break };
        let children = classes.iter().filter(|class| class.superclass() == parent).filter(inherits);
        threads.extend(children.map(|class| class.name().to_string()));
    }
    threads
}

/// The class and name of the static method that is called in place of this one.
fn stand_in(member: [&str; 3], threads: &[String]) -> Option<(&'static str, String)> {
    let [owner, name, descriptor] = member;
    let owner = if threads.iter().any(|thread| thread == owner) { THREAD } else { owner };
    let takes_no_clock =
        descriptor.starts_with("()") || descriptor.starts_with("(Ljava/time/ZoneId;)");
    match (owner.strip_prefix("java/time/"), name) {
        (Some("Clock"), "system" | "systemUTC" | "systemDefaultZone") => Some((DATES, name.into())),
        (Some(class), "now") if takes_no_clock && !class.contains('/') => {
            Some((DATES, format!("now{class}")))
        }
        (None, "getInstance")
            if descriptor == "()Ljava/util/Calendar;" && owner.starts_with("java/") =>
        {
            Some((DATES, name.into()))
        }
        _ => STATIC_METHODS.contains(&[owner, name, descriptor]).then(|| (PINS, name.into())),
    }
}

fn rename(class: &mut ClassFile, from: &str, to: &str) {
    for constant in &mut class.constants {
        if let Constant::Utf8(bytes) = constant
            && let Ok(text) = str::from_utf8(bytes)
            && text.contains(from)
        {
            *bytes = if text == from {
                to.into()
            } else {
                text.replace(&format!("L{from};"), &format!("L{to};")).into()
            };
        }
    }
}

fn operand(class: &ClassFile, at: usize) -> u16 {
    u16::from_be_bytes([class.body[at], class.body[at + 1]])
}

/// Makes the constant at `index` stand for another method, for calls and method references alike.
fn repoint(class: &mut ClassFile, index: u16, method: [&str; 3]) -> Option<()> {
    let added = class.add_method(method)?;
    class.constants[usize::from(index)] = class.constants[usize::from(added)].clone();
    Some(())
}

fn redirect_calls(class: &mut ClassFile, threads: &[String]) -> Option<()> {
    const INVOKE_VIRTUAL: u8 = 0xb6;
    const INVOKE_STATIC: u8 = 0xb8;
    for index in 0..class.constants.len() as u16 {
        if let Some(member) = class.member(index)
            && let Some((ours, name)) = stand_in(member, threads)
        {
            let descriptor = member[2].to_string();
            repoint(class, index, [ours, &name, &descriptor])?;
        }
    }
    for at in class.instructions()? {
        let called = (class.body[at] == INVOKE_VIRTUAL)
            .then(|| class.member(operand(class, at + 1)))
            .flatten();
        if let Some([owner, name, descriptor]) =
            VIRTUAL_METHODS.iter().find(|method| called == Some(**method))
        {
            let [high, low] = class
                .add_method([PINS, name, &format!("(L{owner};{}", &descriptor[1..])])?
                .to_be_bytes();
            class.body[at..at + 3].copy_from_slice(&[INVOKE_STATIC, high, low]);
        }
    }
    Some(())
}

/// Makes `new library(..)` and `extends library` use `ours`. A class that calls a constructor which
/// `ours` lacks is left as it is.
fn subclass(class: &mut ClassFile, library: &str, ours: &str, constructors: &[&str]) -> Option<()> {
    const NEW: u8 = 0xbb;
    const SUPERCLASS_AT: usize = 4;
    let used =
        class.members_used().filter(|(_, [owner, name, _])| *owner == library && *name == "<init>");
    let used: Option<Vec<(u16, &str)>> = used
        .map(|(index, [_, _, descriptor])| {
            Some((index, *constructors.iter().find(|known| **known == descriptor)?))
        })
        .collect();
    let Some(used) = used.filter(|used| !used.is_empty()) else { return Some(()) };
    for (index, descriptor) in used {
        repoint(class, index, [ours, "<init>", descriptor])?;
    }
    let replacement = class.add_class(ours)?.to_be_bytes();
    let made =
        class.instructions()?.into_iter().filter(|&at| class.body[at] == NEW).map(|at| at + 1);
    for at in made.chain([SUPERCLASS_AT]).collect::<Vec<_>>() {
        if class.text(operand(class, at)) == library {
            class.body[at..at + 2].copy_from_slice(&replacement);
        }
    }
    Some(())
}
