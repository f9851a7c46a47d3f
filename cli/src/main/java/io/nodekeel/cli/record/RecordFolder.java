package io.nodekeel.cli.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.nodekeel.simulator.InputException;
import io.nodekeel.simulator.internal.workload.WorkloadExport;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The files of a recording. Each is whole at every moment, whatever ends the process. */
final class RecordFolder implements AutoCloseable {
  static final String JOBS = "jobs.csv";
  static final String GROUPS = "groups.csv";
  static final String QUEUES = "queues.csv";
  static final String NOTES = "notes.txt";

  private final Path folder;
  private final FileChannel jobs;
  private final Map<String, String> written = new HashMap<>();

  /** Creates the folder if need be, and an empty list of jobs in it. */
  RecordFolder(Path folder) throws IOException {
    checkUnused(folder);
    this.folder = Files.isDirectory(folder) ? folder : Files.createDirectories(folder);
    jobs =
        FileChannel.open(
            folder.resolve(JOBS), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    appendJobs(WorkloadExport.jobsHeader());
  }

  static void checkUnused(Path folder) {
    if (Files.exists(folder) && !Files.isDirectory(folder)) {
      throw new InputException(folder + ": it is not a folder");
    }
    for (String name : List.of(JOBS, GROUPS, QUEUES, NOTES)) {
      if (Files.exists(folder.resolve(name), LinkOption.NOFOLLOW_LINKS)) {
        throw new InputException(
            folder.resolve(name)
                + ": it exists already; name another folder, or move the file away");
      }
    }
  }

  /** Adds all of the lines or none. */
  void appendJobs(String lines) throws IOException {
    long whole = jobs.position();
    try {
      for (ByteBuffer bytes = UTF_8.encode(lines); bytes.hasRemaining(); ) {
        jobs.write(bytes);
      }
      if (!lines.isEmpty()) {
        jobs.force(false);
      }
    } catch (IOException e) {
      jobs.truncate(whole);
      throw e;
    }
  }

  long jobBytes() throws IOException {
    return jobs.position();
  }

  /** Replaces one of the small files in one step, if its text has changed. */
  void put(String name, String text) throws IOException {
    if (!text.equals(written.get(name))) {
      Path draft = folder.resolve("." + name + "." + UUID.randomUUID());
      try {
        Files.move(
            Files.writeString(draft, text), folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(draft);
      }
      written.put(name, text);
    }
  }

  @Override
  public void close() throws IOException {
    jobs.close();
  }
}
