/** What a scaling policy is given, and what it answers. */
@NullMarked
package io.nodekeel.api.policy;

import org.jspecify.annotations.NullMarked;
