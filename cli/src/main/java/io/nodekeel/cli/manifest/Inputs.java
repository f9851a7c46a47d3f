package io.nodekeel.cli.manifest;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What the files, folders and {@code -} of a command line hold. It goes on after a bad file, so
 * that one run shows every problem.
 */
public final class Inputs {
  private static final String STANDARD_INPUT = "-";
  private static final Pattern MANIFEST_NAME = Pattern.compile("(?i).*\\.(ya?ml|json)");

  /** An object and the name of its file. */
  public record Manifest(String file, Node node) {}

  /** Takes the objects one by one, so that a large file's need not be held together. */
  public interface Sink {
    void accept(Manifest manifest) throws BadInputException;
  }

  private final InputStream standardInput;
  private final int maxMebibytes;
  private final long maxValues;
  private final boolean isDump;
  private final Sink sink;
  private final List<String> failures = new ArrayList<>();
  private final List<String> emptyFiles = new ArrayList<>();

  private Inputs(
      InputStream standardInput, int maxMebibytes, long maxValues, boolean isDump, Sink sink) {
    this.standardInput = standardInput;
    this.maxMebibytes = maxMebibytes;
    this.maxValues = maxValues;
    this.isDump = isDump;
    this.sink = sink;
  }

  /** Reads a cluster dump, which must be complete, for a sink that does not keep the objects. */
  public static Inputs ofDump(
      InputStream standardInput, List<String> arguments, int maxMebibytes, Sink sink) {
    Inputs inputs =
        new Inputs(standardInput, maxMebibytes, Long.MAX_VALUE, /* isDump= */ true, sink);
    arguments.forEach(inputs::read);
    return inputs;
  }

  /** For a sink that keeps the objects: each value of a file takes a few hundred bytes of heap. */
  public static Inputs ofManifests(
      InputStream standardInput,
      List<String> arguments,
      int maxMebibytes,
      long maxValues,
      Sink sink) {
    Inputs inputs = new Inputs(standardInput, maxMebibytes, maxValues, /* isDump= */ false, sink);
    arguments.forEach(inputs::read);
    return inputs;
  }

  /** A line to print for each file that could not be read. */
  public List<String> failures() {
    return failures;
  }

  /** The files without objects. A failed export often leaves such a file. */
  public List<String> emptyFiles() {
    return emptyFiles;
  }

  private void read(String argument) {
    String name = argument.equals(STANDARD_INPUT) ? "<stdin>" : argument;
    try {
      if (argument.equals(STANDARD_INPUT)) {
        add(name, ManifestText.read(standardInput, maxMebibytes));
      } else if (Files.isDirectory(Path.of(argument))) {
        filesIn(Path.of(argument)).forEach(file -> read(file.toString()));
      } else {
        add(name, ManifestText.read(Path.of(argument), maxMebibytes));
      }
    } catch (BadInputException e) {
      failures.add(e.describe(name));
    } catch (NoSuchFileException e) {
      failures.add(name + ": error: no such file");
    } catch (AccessDeniedException e) {
      failures.add(name + ": error: permission denied");
    } catch (IOException | InvalidPathException e) {
      failures.add(name + ": error: cannot be read: " + e.getMessage());
    }
  }

  private void add(String name, ManifestText text) throws IOException, BadInputException {
    FileSink file = new FileSink(name);
    ManifestReader.read(text, maxValues, file);
    if (file.isEmpty) {
      emptyFiles.add(name);
    }
  }

  /** The files directly in a folder, as kubectl takes them. */
  private static List<Path> filesIn(Path folder) throws IOException, BadInputException {
    try (Stream<Path> entries = Files.list(folder)) {
      List<Path> files =
          entries
              .filter(
                  path ->
                      MANIFEST_NAME.matcher(path.toString()).matches() && !Files.isDirectory(path))
              .sorted()
              .toList();
      if (files.isEmpty()) {
        throw new BadInputException(null, "the folder has no .yaml, .yml or .json file");
      }
      return files;
    }
  }

  private final class FileSink implements ManifestReader.Sink {
    private final String name;
    private boolean isEmpty = true;

    FileSink(String name) {
      this.name = name;
    }

    @Override
    public void accept(Node object) throws BadInputException {
      isEmpty = false;
      sink.accept(new Manifest(name, object));
    }

    @Override
    public void acceptList(Node list) throws BadInputException {
      if (isDump) {
        // An empty List is how kubectl says that the cluster has none of a kind.
        isEmpty = false;
        TruncatedLists.checkNotPaged(list);
      }
    }
  }
}
