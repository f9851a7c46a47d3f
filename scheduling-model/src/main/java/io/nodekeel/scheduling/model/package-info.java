/** What the kinds of the KAI scheduler have in common. Each kind has a package below this one. */
@NullMarked
package io.nodekeel.scheduling.model;

import org.jspecify.annotations.NullMarked;
