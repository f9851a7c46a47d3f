/** What providers know about GPU models. Not API. */
@NullMarked
package io.nodekeel.api.internal.gpu;

import org.jspecify.annotations.NullMarked;
