package io.nodekeel.cli.options;

import io.nodekeel.api.config.Spelling;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.IParameterExceptionHandler;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** picocli's messages, except that an argument which it does not know could be a secret. */
public final class UsageErrors implements IParameterExceptionHandler {
  @Override
  public int handleParseException(ParameterException failure, String[] arguments) {
    CommandLine command = failure.getCommandLine();
    PrintWriter err = command.getErr();
    err.println(
        failure instanceof UnmatchedArgumentException unmatched
                && !unmatched.getUnmatched().isEmpty()
            ? describe(unmatched, List.of(arguments))
            : failure.getMessage());
    if (!UnmatchedArgumentException.printSuggestions(failure, err)) {
      command.usage(err, command.getColorScheme());
    }
    return command.getCommandSpec().exitCodeOnInvalidInput();
  }

  /** Names only the first, since the next may be its value. */
  private static String describe(UnmatchedArgumentException failure, List<String> arguments) {
    CommandLine command = failure.getCommandLine();
    List<String> known = new ArrayList<>(command.getCommandSpec().optionsMap().keySet());
    known.addAll(command.getSubcommands().keySet());
    String first = failure.getUnmatched().get(0);
    String shown = "'" + Spelling.quotable(first, known) + "'";
    return failure.isUnknownOption()
        ? "Unknown option: " + shown
        : "Unmatched argument at index " + arguments.lastIndexOf(first) + ": " + shown;
  }
}
