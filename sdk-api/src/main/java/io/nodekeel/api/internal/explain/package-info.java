/** What the engine tells the command line about nodes. Not API. */
@NullMarked
package io.nodekeel.api.internal.explain;

import org.jspecify.annotations.NullMarked;
