package io.nodekeel.engine.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * The journal's rows in a form that fits a ConfigMap. Few rows stay as they are. Many become one
 * row {@code packed DATA}, whose data is their lines, gzipped and in URL-safe Base64.
 *
 * @param omitted how many rows had to be left out
 * @param onlyLearned whether all of those can be learned again from the nodes
 */
record PackedRows(List<Row> rows, int omitted, boolean onlyLearned) {
  private static final String ROW = "packed";
  private static final int MOST_PLAIN_BYTES = 64 << 10;

  /** A ConfigMap holds 1 MiB, of which intents and the providers' state need their share. */
  private static final int MOST_PACKED_BYTES = 640 << 10;

  /** A small text can unpack into one that would exhaust the host's memory. */
  private static final int MOST_UNPACKED_BYTES = 32 << 20;

  /** The first field of these rows is a group's id. */
  private static final Set<String> LEARNED = Set.of("evidence");

  private static final List<String> LAST_TO_GO = List.of("timer", "backoff");

  static PackedRows of(List<Row> rows) {
    List<String> lines = rows.stream().map(Row::line).toList();
    if (lines.stream().mapToLong(String::length).sum() <= MOST_PLAIN_BYTES) {
      return new PackedRows(rows, 0, true);
    }
    Optional<Row> whole = pack(lines, Set.of());
    return whole.isPresent()
        ? new PackedRows(List.of(whole.get()), 0, true)
        : shortened(rows, lines);
  }

  /** The rows that were packed; any others as they are. */
  static List<Row> unpack(List<Row> stored) {
    if (stored.isEmpty() || !stored.get(0).type().equals(ROW)) {
      return stored;
    }
    byte[] zipped = Base64.getUrlDecoder().decode(stored.get(0).text(0));
    try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(zipped))) {
      byte[] lines = in.readNBytes(MOST_UNPACKED_BYTES + 1);
      if (lines.length > MOST_UNPACKED_BYTES) {
        throw new IllegalArgumentException("it unpacks to more than 32 MiB");
      }
      return Stream.concat(
              new String(lines, UTF_8).lines().map(Row::parse), stored.stream().skip(1))
          .toList();
    } catch (IOException e) {
      throw new IllegalArgumentException("it cannot be unpacked: " + e.getMessage(), e);
    }
  }

  /** Leaves out as little as a binary search finds to be enough. */
  private static PackedRows shortened(List<Row> rows, List<String> lines) {
    List<List<Integer>> parts = inOrderOfOmission(rows, lines);
    PackedRows best = new PackedRows(List.of(), rows.size(), false);
    int tooFew = 0;
    int enough = parts.size() + 1;
    while (enough - tooFew > 1) {
      int middle = (tooFew + enough) / 2;
      Set<Integer> omitted = ImmutableSet.copyOf(Iterables.concat(parts.subList(0, middle)));
      Optional<Row> packed = pack(lines, omitted);
      if (packed.isPresent()) {
        enough = middle;
        best =
            new PackedRows(
                List.of(packed.get()),
                omitted.size(),
                omitted.stream().allMatch(i -> LEARNED.contains(rows.get(i).type())));
      } else {
        tooFew = middle;
      }
    }
    return best;
  }

  /**
   * Row numbers. A group's evidence is omitted as a whole, largest first, so that the most groups
   * keep theirs.
   */
  private static List<List<Integer>> inOrderOfOmission(List<Row> rows, List<String> lines) {
    Map<String, List<Integer>> learned = new LinkedHashMap<>();
    List<Integer> others = new ArrayList<>();
    for (int i = 0; i < rows.size(); i++) {
      Row row = rows.get(i);
      if (LEARNED.contains(row.type())) {
        learned.computeIfAbsent(row.text(0), id -> new ArrayList<>()).add(i);
      } else {
        others.add(i);
      }
    }
    return Stream.concat(
            learned.values().stream()
                .sorted(
                    Comparator.comparingLong(
                        part -> -part.stream().mapToLong(i -> lines.get(i).length()).sum())),
            others.stream()
                .sorted(Comparator.comparingInt(i -> LAST_TO_GO.indexOf(rows.get(i).type())))
                .map(List::of))
        .toList();
  }

  /** Empty if the result would be too large to store or to read back. */
  private static Optional<Row> pack(List<String> lines, Set<Integer> omitted) {
    ByteArrayOutputStream data = new ByteArrayOutputStream();
    long unpacked = 0;
    try (OutputStream out =
        new BufferedOutputStream(
            new GZIPOutputStream(Base64.getUrlEncoder().withoutPadding().wrap(data)))) {
      for (int i = 0; i < lines.size() && data.size() <= MOST_PACKED_BYTES; i++) {
        if (!omitted.contains(i)) {
          unpacked += lines.get(i).length();
          out.write(lines.get(i).getBytes(UTF_8));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return data.size() <= MOST_PACKED_BYTES && unpacked <= MOST_UNPACKED_BYTES
        ? Optional.of(Row.of(ROW, data.toString(UTF_8)))
        : Optional.empty();
  }
}
