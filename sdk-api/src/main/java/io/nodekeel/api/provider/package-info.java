/** What a cloud plug-in implements, and how plug-ins are found. */
@NullMarked
package io.nodekeel.api.provider;

import org.jspecify.annotations.NullMarked;
