package io.nodekeel.engine.internal.runtime;

import static java.util.Comparator.comparingInt;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import io.nodekeel.api.policy.Reason;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * What is wrong at the end of one pass. It is gathered afresh each time, so that a problem cannot
 * outlive its cause.
 */
public final class Problems {
  private static final int SUBJECTS_NAMED = 3;
  private static final int MOST_LINES_PER_TOPIC = 4;
  private static final Splitter WORDS =
      Splitter.on(Pattern.compile("[^\\p{L}\\p{N}_-]+")).omitEmptyStrings();
  private static final Pattern HTTP_STATUS = Pattern.compile("[45]\\d\\d");
  private static final CharMatcher DIGIT = CharMatcher.inRange('0', '9');

  /** A part of the engine that knows of problems. */
  public interface Source {
    void report(Problems problems, Pass pass);
  }

  /**
   * Something that may be wrong with many subjects at once.
   *
   * @param noun what a subject is, capitalized and in the singular
   * @param predicate what is wrong, in words that suit one subject or several
   */
  public record Topic(Reason.Code code, String noun, String predicate) {}

  private final Set<Reason> single = new LinkedHashSet<>();
  private final Map<Topic, Map<String, String>> causes = new LinkedHashMap<>();
  private final Map<String, String> obstacles = new LinkedHashMap<>();

  public void add(Reason problem) {
    single.add(problem);
  }

  public void add(Topic topic, String subject, String cause) {
    causes.computeIfAbsent(topic, key -> new LinkedHashMap<>()).put(subject, cause);
  }

  /** Notes what holds up the removal of a node, which the policy cannot know. */
  public void addObstacle(String nodeName, String sentence) {
    obstacles.put(nodeName, sentence);
  }

  /** By node name. */
  public Map<String, String> obstacles() {
    return obstacles;
  }

  /** One line for each cause, however many subjects it has. */
  public ImmutableList<Reason> lines() {
    ImmutableList.Builder<Reason> lines = ImmutableList.<Reason>builder().addAll(single);
    causes.forEach(
        (topic, bySubject) -> {
          List<List<String>> alike = subjectsByCause(bySubject);
          int quoted =
              alike.size() > MOST_LINES_PER_TOPIC ? MOST_LINES_PER_TOPIC - 1 : alike.size();
          alike.subList(0, quoted).forEach(some -> lines.add(line(topic, some, "", bySubject)));
          List<String> rest =
              alike.subList(quoted, alike.size()).stream().flatMap(List::stream).toList();
          if (!rest.isEmpty()) {
            lines.add(line(topic, rest, ", for various causes such as", bySubject));
          }
        });
    return lines.build();
  }

  /** The most common cause comes first. */
  private static List<List<String>> subjectsByCause(Map<String, String> bySubject) {
    Set<String> names = new HashSet<>();
    bySubject.keySet().forEach(subject -> WORDS.split(subject).forEach(names::add));
    Map<List<String>, List<String>> alike = new LinkedHashMap<>();
    bySubject.forEach(
        (subject, cause) ->
            alike.computeIfAbsent(gist(cause, names), key -> new ArrayList<>()).add(subject));
    return alike.values().stream().sorted(comparingInt(some -> -some.size())).toList();
  }

  /** The words that identify a cause, without the names, times and request ids that vary. */
  private static List<String> gist(String cause, Set<String> names) {
    return WORDS
        .splitToStream(cause)
        .filter(word -> !names.contains(word))
        .filter(word -> DIGIT.matchesNoneOf(word) || HTTP_STATUS.matcher(word).matches())
        .toList();
  }

  private static Reason line(
      Topic topic, List<String> subjects, String qualifier, Map<String, String> bySubject) {
    int named = Math.min(subjects.size(), SUBJECTS_NAMED);
    String cause = String.valueOf(bySubject.get(subjects.get(0)));
    return Reason.of(
        topic.code(),
        topic.noun()
            + (subjects.size() == 1 ? " " : "s ")
            + String.join(", ", subjects.subList(0, named))
            + (named < subjects.size() ? " and " + (subjects.size() - named) + " more " : " ")
            + topic.predicate()
            + qualifier
            + ": "
            + cause
            + (cause.endsWith(".") ? "" : "."));
  }
}
