package labcheck;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/**
 * Compiles in memory, for one submission after another. It runs none of their code.
 *
 * <p>A request is a line of Base64 words: each file's name, then its text. The reply is a line too:
 * "failed", the messages and the first one's code, or "compiled" and each class's name, source file
 * and bytes. "later" is a failure over a feature of a later Java. The arguments are the jars to
 * compile against. A request may start with words of other kinds: "*" asks for every error, "!" for
 * warnings, and "-" starts a flag in Base64.
 */
public final class Compiler {
  private static final List<String> OPTIONS =
      List.of("-proc:none", "-g", "-nowarn", "-Xlint:none", "-Xmaxerrs", "5", "-XDstringConcat=inline");

  private Compiler() {}

  public static void main(String[] jars) throws IOException {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    StandardJavaFileManager files =
        compiler.getStandardFileManager(null, Locale.ROOT, StandardCharsets.UTF_8);
    List<java.io.File> classPath = new ArrayList<>();
    // The driver of [calls] is among labcheck's own classes.
    classPath.add(new java.io.File(System.getProperty("java.class.path")));
    for (String jar : jars) {
      classPath.add(new java.io.File(jar));
    }
    files.setLocation(StandardLocation.CLASS_PATH, classPath);
    for (byte[] line = Wire.readLine(); line != null; line = Wire.readLine()) {
      String[] words = new String(line, StandardCharsets.US_ASCII).trim().split(" ");
      List<JavaFileObject> sources = new ArrayList<>();
      List<String> options = new ArrayList<>(OPTIONS);
      int first = 0;
      for (; "*!-".indexOf(words[first].charAt(0)) >= 0; first++) {
        if (words[first].equals("*")) {
          options.set(options.indexOf("-Xmaxerrs") + 1, "1000");
        } else if (words[first].equals("!")) {
          options.removeAll(List.of("-nowarn", "-Xlint:none"));
        } else {
          options.add(Wire.decode(words[first].substring(1)));
        }
      }
      for (int i = first; i < words.length; i += 2) {
        sources.add(new Source(i, Wire.decode(words[i]), Wire.decode(words[i + 1])));
      }
      StringWriter messages = new StringWriter();
      Outputs outputs = new Outputs(files);
      JavaCompiler.CompilationTask task = compiler.getTask(messages, outputs, null, options, null, sources);
      task.setLocale(Locale.ROOT);
      if (task.call()) {
        Wire.send(outputs.reply());
        continue;
      }
      // The messages quote the student's text, so it is by their codes that they are told apart.
      DiagnosticCollector<JavaFileObject> found = new DiagnosticCollector<>();
      if (messages.toString().contains("preview")) {
        compiler.getTask(new StringWriter(), new Outputs(files), found, OPTIONS, null, sources).call();
      }
      boolean isLater = found.getDiagnostics().stream().anyMatch(Compiler::isOfLaterJava);
      StringWriter codes = new StringWriter();
      if (!words[0].equals("*")) {
        // Diagnostic.getCode() lacks the arguments, which tell a missing class from a missing variable.
        options.addAll(List.of("-XDrawDiagnostics", "-Xdiags:compact"));
        compiler.getTask(codes, new Outputs(files), null, options, null, sources).call();
      }
      String code = encode(firstCode(codes.toString()));
      Wire.send((isLater ? "later " : "failed ") + encode(messages.toString()) + " " + code);
    }
  }

  /** The first error that has a place, with its arguments. Under -Werror it may be a warning. */
  private static String firstCode(String diagnostics) {
    for (String kind : List.of("err", "warn")) {
      Matcher found = Pattern.compile(":\\d+: (compiler\\." + kind + "\\..*)").matcher(diagnostics);
      while (found.find()) {
        if (!found.group(1).endsWith("warnings.and.werror")) {
          return found.group(1);
        }
      }
    }
    return "";
  }

  private static boolean isOfLaterJava(Diagnostic<?> mistake) {
    return String.valueOf(mistake.getCode()).startsWith("compiler.err.preview.feature.disabled");
  }

  private static String encode(String text) {
    return Wire.encode(text.getBytes(StandardCharsets.UTF_8));
  }

  private static final class Source extends SimpleJavaFileObject {
    private final String name;
    private final String text;

    Source(int index, String name, String text) {
      super(URI.create("memory:/" + index + ".java"), Kind.SOURCE);
      this.name = name;
      this.text = text;
    }

    @Override
    public String getName() {
      return name;
    }

    /** A class file takes the name of its source from here. */
    @Override
    public URI toUri() {
      try {
        return new URI("memory", null, "/" + name, null);
      } catch (java.net.URISyntaxException odd) {
        return uri;
      }
    }

    @Override
    public CharSequence getCharContent(boolean ignoreErrors) {
      return text;
    }

    /** A misnamed file costs the check on names, and not the whole build. */
    @Override
    public boolean isNameCompatible(String simpleName, Kind kind) {
      return kind == Kind.SOURCE && !simpleName.endsWith("-info");
    }
  }

  private static final class Outputs extends ForwardingJavaFileManager<JavaFileManager> {
    private final Map<String, ByteArrayOutputStream> classes = new TreeMap<>();

    Outputs(JavaFileManager files) {
      super(files);
    }

    @Override
    public JavaFileObject getJavaFileForOutput(
        Location location, String name, JavaFileObject.Kind kind, FileObject source) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      classes.put(encode(name) + " " + encode(source.getName()), bytes);
      return new SimpleJavaFileObject(URI.create("memory:/class"), kind) {
        @Override
        public OutputStream openOutputStream() {
          return bytes;
        }
      };
    }

    String reply() {
      StringBuilder reply = new StringBuilder("compiled");
      for (Map.Entry<String, ByteArrayOutputStream> entry : classes.entrySet()) {
        reply.append(' ').append(entry.getKey());
        reply.append(' ').append(Wire.encode(entry.getValue().toByteArray()));
      }
      return reply.toString();
    }
  }
}
