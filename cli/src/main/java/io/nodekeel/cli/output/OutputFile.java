package io.nodekeel.cli.output;

import io.nodekeel.simulator.InputException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collection;

/**
 * A file that an option names for a result.
 *
 * @param contents completes "… cannot be written", such as {@code the report}
 */
public record OutputFile(String option, Path path, String contents) {
  /** Refuses, before any long work, a file that is an input or that could not be written. */
  public void check(Collection<Path> inputs) {
    try {
      for (Path input : inputs) {
        if (Files.isRegularFile(path) && Files.isSameFile(path, input)) {
          throw new InputException(path + ": " + option + " would overwrite an input file");
        }
      }
      Path folder = path.toAbsolutePath().getParent();
      if (folder == null || Files.isDirectory(path)) {
        throw new IOException("it is a folder");
      } else if (!Files.isDirectory(folder)) {
        throw new NoSuchFileException(folder.toString());
      } else if (!Files.isWritable(Files.exists(path) ? path : folder)) {
        throw new AccessDeniedException(path.toString());
      }
    } catch (IOException e) {
      throw unwritable(e);
    }
  }

  public void write(String text) {
    try {
      Files.writeString(path, text);
    } catch (IOException e) {
      throw unwritable(e);
    }
  }

  public InputException unwritable(IOException cause) {
    String why =
        cause instanceof NoSuchFileException
            ? "its folder does not exist"
            : cause instanceof AccessDeniedException ? "permission is denied" : cause.getMessage();
    return new InputException(path + ": " + contents + " cannot be written: " + why);
  }
}
