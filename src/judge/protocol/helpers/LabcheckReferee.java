import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Speaks labcheck's referee protocol, so that a referee holds only its rules.
 *
 * <p>labcheck supplies this file to a referee that extends it. Its manual is docs/referees.md.
 */
public abstract class LabcheckReferee {
  private Wire wire;

  /** For a subclass. */
  protected LabcheckReferee() {}

  /** Plays and judges one run. The same output must always get the same verdict. */
  protected abstract void judge(Run run) throws Exception;

  /** The lines of generated run {@code index}, or null to leave them to {@code [generate]}. */
  protected List<String> script(int index, Random dice) throws Exception {
    return null;
  }

  /** A value of {@code settings}. A list has an item on each line, and no value is empty. */
  protected final String setting(String name) {
    if (wire == null) {
      throw new IllegalStateException("labcheck can be asked only from `judge` or `script`");
    }
    return String.join("\n", wire.ask("setting " + name).lines);
  }

  /** Judges each run, until labcheck has no more. */
  public final void serve() throws Exception {
    wire = new Wire();
    // A referee's own println would otherwise be taken for a command.
    System.setOut(System.err);
    wire.say("referee 1 scripts");
    for (Message job = wire.hear(); job != null; job = wire.hear()) {
      long seed = Long.parseUnsignedLong(job.head[2]);
      if (job.head[0].equals("judge")) {
        judge(new Run(wire, job.lines, seed));
        wire.say("done");
      } else if (job.head[0].equals("script")) {
        sayScript(script(Integer.parseInt(job.head[3]), new Random(seed)));
      } else {
        throw new IllegalStateException("`" + job.head[0] + "` is not a job of the protocol");
      }
    }
  }

  private void sayScript(List<String> script) {
    if (script == null) {
      wire.say("none");
      return;
    }
    for (String line : script) {
      for (String part : lines(line)) {
        wire.say("line " + part);
      }
    }
    wire.say("done");
  }

  private static String[] lines(String text) {
    return text.split("\n", -1);
  }

  /** One run of a student's program. */
  public static final class Run {
    private final Wire wire;
    private final List<String> script;
    private final long seed;
    private String state = "running";

    private Run(Wire wire, List<String> script, long seed) {
      this.wire = wire;
      this.script = script;
      this.seed = seed;
    }

    private List<String> play(String command) {
      Message reply = wire.ask(command);
      state = reply.head[0];
      return reply.lines;
    }

    /** What the run's input is made from. None of it is typed unless the referee sends it. */
    public List<String> script() {
      return script;
    }

    /** The seed for choices of the referee's own. */
    public long seed() {
      return seed;
    }

    /** The program's language, as lab.toml names it. */
    public String language() {
      return wire.ask("language").lines.get(0);
    }

    /** Types a line, once the program asks for one. */
    public void send(Object line) {
      for (String part : lines(String.valueOf(line))) {
        play("send " + part);
      }
    }

    /** What the program prints until it next waits for input, or ends. */
    public String read() {
      return String.join("\n", play("read"));
    }

    /** The next whole line, or null if the program waits for input or ends first. */
    public String readLine() {
      List<String> lines = play("read-line");
      return lines.isEmpty() ? null : lines.get(0);
    }

    /** Ends the input, waits for the program to end, and gives all of its output. */
    public List<Line> finish() {
      List<Line> lines = new ArrayList<>();
      for (String line : play("finish")) {
        String[] parts = line.split(" ", 2);
        lines.add(new Line(Integer.parseInt(parts[0]), parts[1]));
      }
      return lines;
    }

    /** Whether the program is known to have ended. */
    public boolean ended() {
      return !state.equals("running");
    }

    /** Whether the program crashed or was stopped, which labcheck charges itself. */
    public boolean cutOff() {
      return state.equals("crashed") || hitLimit();
    }

    /** Whether the program was stopped at a limit, such as time or output. */
    public boolean hitLimit() {
      return state.equals("stopped");
    }

    /** This run kept the check's rule. */
    public void pass(String check) {
      wire.say("pass " + check);
    }

    /** This run broke a rule. */
    public void fault(Fault fault) {
      fault.commands.forEach(wire::say);
    }

    /** The run has reached a rare situation. */
    public void situation(String name) {
      wire.say("situation " + name);
    }

    /** An event did or did not happen, with its probability given all that came before it. */
    public void chance(String event, boolean happened, double probability) {
      wire.say("chance " + event + (happened ? " yes " : " no ") + probability);
    }

    /** A value, such as a deal, that should vary between runs. */
    public void sample(String check, String value) {
      wire.say("sample " + check + " " + value);
    }

    /** The referee has accounted for how this run ends, so a crash or limit is not charged. */
    public void explainEnding() {
      wire.say("explain-ending");
    }

    /** Adds a sentence to the message about this run's crash or limit, if it has one. */
    public void adviseOnEnding(String advice) {
      wire.say("advise-on-ending " + advice);
    }

    /** The output could not be followed, so a person should look at the work. */
    public void unreadable() {
      wire.say("unreadable");
    }
  }

  /** A line of the program's output. */
  public static final class Line {
    private final int number;
    private final String text;

    private Line(int number, String text) {
      this.number = number;
      this.text = text;
    }

    /** What {@link Fault#atLine} takes. */
    public int number() {
      return number;
    }

    /** Without white space at its end. */
    public String text() {
      return text;
    }
  }

  /** A broken rule. */
  public static final class Fault {
    private final List<String> commands = new ArrayList<>();

    /** {@code cause} should fit every student with this fault. */
    public Fault(String check, String cause) {
      this(check, cause, cause);
    }

    /** {@code message} says what happened in this run. */
    public Fault(String check, String cause, String message) {
      commands.add("fault " + check + " " + cause);
      commands.add("message " + message);
    }

    private Fault with(String command) {
      commands.add(command);
      return this;
    }

    /** Marks this line of the output. */
    public Fault atLine(int line) {
      return with("at-line " + line);
    }

    /** Shows this line of the student's source. */
    public Fault inSource(String file, int line) {
      return with("in-source " + line + " " + file);
    }

    /** Shows this text as the failing input, in place of the script. */
    public Fault withInput(String input) {
      for (String line : lines(input)) {
        with("input " + line);
      }
      return this;
    }

    /** Adds a row of playing cards, such as K or TS. */
    public Fault withCards(String label, List<String> cards) {
      return with("cards " + label + ": " + String.join(" ", cards));
    }

    /** Charges another check, unless the fault's own check fails in other runs too. */
    public Fault orCharge(String check) {
      return with("or-charge " + check);
    }
  }

  private static final class Message {
    /** Its word, its count of lines, and any other numbers. */
    final String[] head;
    final List<String> lines = new ArrayList<>();

    Message(String head) {
      this.head = head.split(" ");
    }
  }

  private static final class Wire {
    private final BufferedReader input =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    private final PrintStream output = System.out;
    private final StringBuilder unsent = new StringBuilder();

    void say(String command) {
      // A student's text in a message must not become a command of its own.
      unsent.append(command.replace('\n', ' ').replace('\r', ' ')).append('\n');
    }

    /** Gives null at the end of the input. */
    Message hear() {
      byte[] bytes = unsent.toString().getBytes(StandardCharsets.UTF_8);
      unsent.setLength(0);
      output.write(bytes, 0, bytes.length);
      output.flush();
      try {
        String head = input.readLine();
        if (head == null) {
          return null;
        }
        Message message = new Message(head);
        for (int left = Integer.parseInt(message.head[1]); left > 0; left--) {
          message.lines.add(input.readLine());
        }
        return message;
      } catch (IOException error) {
        throw new UncheckedIOException(error);
      }
    }

    Message ask(String command) {
      say(command);
      Message reply = hear();
      if (reply == null) {
        throw new IllegalStateException("labcheck ended in the middle of a run");
      }
      return reply;
    }
  }
}
